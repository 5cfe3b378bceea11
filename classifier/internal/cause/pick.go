package cause

import (
	"slices"
	"strings"

	"github.com/mulligan-ci/mulligan/classifier/internal/match"
	"github.com/mulligan-ci/mulligan/classifier/internal/wording"
)

// isSummary recognises a count of failures, or a banner: it says that something failed, but not what.
var isSummary = match.Lazily(`(?i)^\W*(?:\w+\W+)?(?:error|failure|failed|fatal)s?\W*$|\b\d+ (?:of \d+ )?(?:\w+ ){0,2}(?:failed|failures?|errors?|problems?|were unable|vulnerabilit|dead links)|` +
	`^\W*(?:failed|failures?|errors?)(?: tests)?(?: count)?:? +\d+\b(?: \w+)?(?:$|,| and )|(?:one or more|some|there (?:are|were)) (?:\w+ )?(?:failed|failures)|multiple errors|number of errors|^\W*failed \d+ `)

// isPointer recognises advice that only sends the reader elsewhere.
var isPointer = match.Lazily(`(?i)https?://|\bsee\b|\bhelp\b|contact|report|--trace|--verbose`)

// firstError returns the earliest of the ending's heaviest lines.
func (e *ending) firstError() (best int, found bool) {
	heaviest, recovered, listing := 0, e.recovered(), 0
	for i, s := range e.said {
		weight := 2 * s.weight()
		if s.weight() == troubled {
			weight += listing // what follows a count of failures is usually their list
		}
		switch {
		case s.rule != nil && (i < recovered || e.gotOver), s.weight() < troubled && (s.traits.Any(soft) || s.traits.Any(wording.Advice) && isPointer(s.text)):
			continue
		case s.weight() >= troubled && isRefusal(s.text):
			weight += 3
		case s.summary:
			weight, listing = 2*troubled-1, 1
		}
		// Of mere hints the last is the likeliest, and of chained exceptions the one that got out.
		if weight > heaviest || weight == heaviest && (s.weight() == hinting || s.traits.Any(wording.Exception) && e.isChained(best, i)) {
			best, heaviest = i, weight
		}
	}
	return e.rootOf(best), heaviest > 0
}

// rootOf follows an error to its reason, down to the last "Caused by".
func (e *ending) rootOf(i int) int {
	for j := i + 1; j < len(e.said) && !e.said[j].wrapUp && (!e.said[j].isPlain() || e.said[j].text == "Caused by:"); j++ {
		switch text := strings.TrimSpace(e.said[j].text); {
		case j == i+1 && strings.HasSuffix(e.said[i].text, ":") && e.said[j].weight() >= troubled && !strings.HasSuffix(text, ":"):
			i = j // the first line was only a heading
		case text == "Caused by:" && j+1 < len(e.said) && e.said[j+1].weight() >= troubled && !strings.Contains(e.said[j+1].text, "process didn't exit"):
			i = j + 1
		case strings.HasPrefix(text, "Caused by: "):
			i = j
		}
	}
	return i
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

// ownCause returns the line of the ending that a repository's signature matches.
func (e *ending) ownCause() (best int, found bool) {
	if !e.book.HasOwn {
		return 0, false
	}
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

// beforeWrapUp returns, for want of any error, the line after which a tool said that it had failed, or else that saying.
func (e *ending) beforeWrapUp() (int, bool) {
	for i := len(e.said) - 1; i > 0; i-- {
		s, before := e.said[i], e.said[i-1]
		if s.wrapUp && before.isPlain() && before.at == s.at-1 && (endsBuild(s.text) || strings.Contains(s.text, "ld returned")) {
			return i - 1, true
		}
	}
	first := slices.IndexFunc(e.said, func(s said) bool {
		return s.wrapUp && s.traits.Any(loud|wording.Trouble|wording.Hint) && !s.traits.Any(soft|wording.Advice) && !wording.IsBare(s.text) && !givesStatus(s.text)
	})
	return first, first >= 0
}

var givesStatus = match.Lazily(`(?i)(?:code|status|error|returned|with):? \(?-?\d|cancel`)
