package cause

import (
	"strings"

	"github.com/mulligan-ci/mulligan/classifier/internal/match"
	"github.com/mulligan-ci/mulligan/classifier/internal/steps"
	"github.com/mulligan-ci/mulligan/classifier/internal/tools"
	"github.com/mulligan-ci/mulligan/classifier/internal/wording"
)

// block returns the lines of the error that the i-th line of the ending belongs to.
func (e *ending) block(i int) (from, to int) {
	first, last := i, i
	for j := i - 1; j >= 0 && e.said[first].at-e.said[j].at <= 3 && !e.commandBetween(j, first); j-- {
		s := e.said[j]
		heading := j == first-1 && strings.HasSuffix(s.text, ":") && s.at == e.said[first].at-1
		if s.weight() >= troubled || s.rule != nil || s.traits.Any(wording.Frame|wording.Quote) || heading && !s.wrapUp {
			first = j
		}
	}
	for j := i + 1; j < len(e.said) && e.said[j].at-e.said[last].at <= 4 && !e.commandBetween(last, j); j++ {
		s := e.said[j]
		goesOn := j == last+1 && !s.wrapUp && (s.at == e.said[last].at+1 || wording.Indent(s.text) > 0 && s.at == e.said[last].at+2)
		if goesOn || s.text == "Caused by:" || s.weight() >= troubled || s.rule != nil {
			last = j
		}
	}
	return e.said[first].at, e.said[last].at
}

func (e *ending) commandBetween(i, j int) bool {
	for _, line := range e.lines[e.said[i].at:e.said[j].at] {
		if line.Kind == steps.Echo {
			return true
		}
	}
	return false
}

// withEarlierTries widens a fault's block to the tries before the last, as far as an excerpt has room.
func (e *ending) withEarlierTries(from, to int) int {
	for _, hit := range e.search(to-excerptLines+1, from-1) {
		if !hit.Own && hit.At > e.lastSuccessBefore(from, hit.At) {
			return hit.At
		}
	}
	return from
}

func (v *view) lastSuccessBefore(at, limit int) int { return tools.LastSuccess(v.window, limit+1, at) }

// waitedInVain recognises a wait for a service, whose own error is likely to be nearby.
var waitedInVain = match.Lazily(`(?i)deadline exceeded|timed out waiting|connection refused|ECONNREFUSED`)

// withOtherErrors widens a block to the ending's other errors, as far as an excerpt has room.
func (e *ending) withOtherErrors(from, to int) (first, last int) {
	for _, s := range e.said {
		if s.weight() >= troubled && max(to, s.at)-min(from, s.at) < excerptLines {
			from, to = min(from, s.at), max(to, s.at)
		}
	}
	return from, to
}
