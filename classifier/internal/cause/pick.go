package cause

import (
	"slices"
	"strings"

	"github.com/mulligan-ci/mulligan/classifier/internal/steps"
	"github.com/mulligan-ci/mulligan/classifier/internal/wording"
)

// firstError returns the earliest of the ending's heaviest lines.
func (e *ending) firstError() (best int, found bool) {
	heaviest := ordinary
	for i, s := range e.said {
		weight := s.weight()
		if s.rule != nil && i < e.recovered() {
			continue
		}
		if weight >= troubled && isRefusal(s.text) && s.traits.Any(wording.Transfer) {
			weight = erring + 1
		}
		// Of mere hints the last is the likeliest, and of chained exceptions the one that got out.
		if weight > heaviest || weight == heaviest && (weight == hinting || s.traits.Any(wording.Exception) && e.isChained(best, i)) {
			best, heaviest = i, weight
		}
	}
	return best, heaviest > ordinary
}

// recovered returns the index of the last error that no signature matches: the faults before it were got over.
func (e *ending) recovered() int {
	for i, s := range slices.Backward(e.said) {
		if s.rule == nil && s.weight() >= troubled {
			return i
		}
	}
	return 0
}

func (e *ending) isChained(first, second int) bool {
	return slices.ContainsFunc(e.said[first:second], func(s said) bool { return strings.Contains(s.text, "he above exception") })
}

// block returns the lines of the error that the i-th line of the ending belongs to.
func (e *ending) block(i int) (from, to int) {
	from, to = e.said[i].at, e.said[i].at
	for j := i - 1; j >= 0; j-- {
		s := e.said[j]
		if s.at != from-1 || s.wrapUp || s.weight() < troubled && !s.traits.Any(wording.Frame|wording.Quote) && !strings.HasSuffix(s.text, ":") &&
			(wording.Indent(s.text) < 2 || j == 0 || !e.said[j-1].traits.Any(wording.Frame)) {
			break
		}
		from = s.at
	}
	for _, s := range e.said[i+1:] {
		if s.at > to+2 || s.wrapUp && s.at > to+1 || e.lines[s.at-1].Kind >= steps.Echo {
			break
		}
		if s.wrapUp {
			break
		}
		if s.at == to+2 && s.weight() < troubled && wording.Indent(s.text) == 0 {
			break
		}
		to = s.at
	}
	return from, to
}

// ownCause returns the line of the ending that a repository's signature matches.
func (e *ending) ownCause() (best int, found bool) {
	cause, hasCause := e.firstError()
	for i, s := range e.said {
		if s.rule == nil || !s.rule.Own || found && !s.rule.Outranks(e.said[best].rule) {
			continue
		}
		gotOver := s.at < e.wentOn || s.traits.Any(soft) && hasCause && cause != i && e.said[cause].weight() >= troubled
		if !gotOver {
			best, found = i, true
		}
	}
	return best, found
}

// unrelatedTo returns an error that the i-th line can't account for: a failed
// check, or one that other output parts from it.
func (e *ending) unrelatedTo(i int) (other int, found bool) {
	for _, direction := range []int{1, -1} {
		parted := false
		for j := i + direction; j >= 0 && j < len(e.said); j += direction {
			switch s := e.said[j]; {
			case s.rule != nil && s.rule.Own:
				parted = false
			case s.isPlain():
				parted = true
			case s.weight() == erring && s.rule == nil && (parted || direction > 0 && s.traits.Any(wording.Assertion)):
				return j, true
			}
		}
	}
	return 0, false
}
