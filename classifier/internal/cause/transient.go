package cause

import (
	"slices"
	"strings"

	"github.com/mulligan-ci/mulligan/classifier/internal/match"
	"github.com/mulligan-ci/mulligan/classifier/internal/steps"
	"github.com/mulligan-ci/mulligan/classifier/internal/wording"
)

var (
	// isComparison recognises a check that reports what it found instead.
	isComparison = match.Lazily(`(?i)\b(?:expected|wanted|want|should)\b.*\b(?:got|but|received|actual)\b|\bgot\b.*\b(?:expected|want)|\bassert`)
	// countsBytes recognises the comparison with which a tool reports a download cut short.
	countsBytes    = match.Lazily(`Content-Length|\d bytes`)
	killsForMemory = match.Lazily(`Reason: +OOMKilled|reason: +"?OOMKilled`)
	// stagesFault recognises a program that announces a fault of its own making.
	stagesFault = match.Lazily(`(?i)\b(?:inject|simulat)(?:ing|ed)\b.*(?:fault|fail|error|outage|full)|/dev/full`)
)

// transient returns the line of the built-in signature that the step died of,
// if it did. A kind other than Error means that the fault is the job's after all.
func (e *ending) transient() (fault int, kind Kind, found bool) {
	last := -1
	for i, s := range e.said {
		if s.rule != nil && !s.rule.Own && (last < 0 || e.isFatal(i) || !e.isFatal(last) || e.said[i].at-e.said[last].at > 40) {
			last = i
		}
	}
	if last >= 0 && (!e.diedOf(last) || e.wentPast(last)) {
		e.gotOver = slices.ContainsFunc(e.said[last+1:], func(s said) bool { return s.traits.Any(wording.Retry) || isProgress(s.text) })
		return 0, Error, false
	}
	if last < 0 || e.said[last].at < e.wentOn {
		e.gotOver = last >= 0
		return 0, Error, false
	}
	fault = e.clearest(last)
	switch s := e.said[fault]; {
	case e.Outcome == steps.Interrupted && !s.rule.Machine:
		return 0, Error, false
	case isOwnLimit(s.text), isOwnLimit(e.said[last].text), isComparison(s.text) && !countsBytes(s.text), marksFailedTest(s.text), e.isStaged(s.at), e.outgrewMemory(s.at), !s.rule.Machine && e.isRefused(fault):
		return 0, Error, false
	case e.failedBefore(fault), e.endedBefore(fault):
		e.said = e.said[:fault] // the rest is aftermath
		return 0, Error, false
	case !s.rule.Machine && e.isLocal(s.at, e.said[0].at, len(e.lines)-1):
		return fault, Local, true
	case last != fault && !e.said[last].rule.Machine && !s.rule.Machine && e.isLocal(e.said[last].at, s.at+1, len(e.lines)-1):
		return last, Local, true
	}
	return fault, Error, true
}

// isFatal reports whether the i-th line's fault is stated as final, not as a warning or with a promise to try again.
func (e *ending) isFatal(i int) bool {
	s := e.said[i]
	for j := i - 1; j >= 0 && !s.traits.Any(loud|soft) && wording.Indent(s.text) > 1 && e.said[j].at == e.said[j+1].at-1; j-- {
		if wording.Indent(e.said[j].text) < wording.Indent(s.text) { // its heading
			s.traits |= e.said[j].traits & (loud | soft)
			break
		}
	}
	return !s.traits.Any(soft)
}

// clearest returns the line that best states the fault whose last mention is the i-th.
func (e *ending) clearest(last int) int {
	rank := func(i int) int {
		switch s := e.said[i]; {
		case s.wrapUp:
			return 1
		case !e.isFatal(i):
			return 0
		case s.traits.Any(loud):
			return 3
		}
		return 2
	}
	best := last
	for i := last - 1; i >= 0; i-- {
		s := e.said[i]
		if s.rule != nil && !s.rule.Own && e.said[last].at-s.at < excerptLines && (rank(i) > rank(best) || rank(i) == rank(best) && (rank(i) > 0 || !s.traits.Any(wording.Retry))) {
			best = i
		}
	}
	return best
}

func (e *ending) isStaged(at int) bool {
	return stagesFault(e.text(at)) || stagesFault(e.text(at-1)) || stagesFault(e.text(at-2))
}

// outgrewMemory reports whether a container of the job was killed for its memory just before a line.
func (e *ending) outgrewMemory(at int) bool {
	const reach = 10
	return slices.ContainsFunc(e.lines[max(at-reach, 0):at], func(line steps.Line) bool { return killsForMemory(line.Evidence()) })
}

// isRefused reports whether the ending holds a permanent refusal, which outweighs any passing fault.
func (e *ending) isRefused(fault int) bool {
	throttled := isThrottled(e.said[fault].text)
	for i, s := range e.said {
		if isRefusal(s.text) && !s.traits.Any(wording.Advice|wording.Quote|wording.Frame) && (i >= fault || e.isFatal(i)) && !isThrottled(s.text) && (!throttled || !strings.Contains(s.text, "403")) {
			return true
		}
	}
	return false
}
