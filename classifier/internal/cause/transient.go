package cause

import (
	"slices"
	"strings"

	"github.com/mulligan-ci/mulligan/classifier/internal/known"
	"github.com/mulligan-ci/mulligan/classifier/internal/match"
	"github.com/mulligan-ci/mulligan/classifier/internal/steps"
	"github.com/mulligan-ci/mulligan/classifier/internal/wording"
)

var (
	// givesUp recognises the error with which a tool abandons a transfer, without repeating why.
	givesUp = match.Lazily(`(?i)(?:fail\w*|unable|could ?n[o']t|can ?n?[o']t|error)\b.{0,60}\b(?:fetch|download|upload|restor|resolv|connect|pull|push|clon|retriev|transfer|locate package|select packages|reach|load|acquire|get\b|install|sync|updat|boot|start)|` +
		`\b(?:fetch|download|upload|restore|connection|pull|push|clone|transfer|request|install|installation|checkout|filter|update)\w*\b.{0,80}\b(?:fail|error|unsuccessful|abort)|` +
		`from versions: none|no installation candidate|no such package|giving up|gave up|(?:after|all) \d+ (?:attempts|retries|tries)|(?:retries|attempts) (?:exceeded|exhausted|failed)|max(?:imum)? (?:number of )?retr`)
	// isTestResult recognises a failed check in the words of any test runner.
	isTestResult = match.Lazily(`^\W*(?:FAIL|FAILED|FAILURE)\]?:? +\S*(?i:test|spec)|(?i:\b(?:test|spec|scenario|check|assertion)s?\b[^:]{0,80}\bfail(?:ed|ing|ures?)\b|\bfail(?:ed|ing) (?:test|spec|scenario))`)
	// isReasonless recognises an error that gives no reason of its own, and so leaves the one before it standing.
	isReasonless = match.Lazily(`(?i)^\W*(?:[\w.-]+\W+){0,2}?(?:(?:failed|unable) to (?:run|execute|initiali[sz]e|set ?up|prepare|provision|create|extract|unpack|publish|deploy)\b[^:]*|` +
		`[^:]*\b(?:aborted|aborting|exiting|cannot continue|(?:setup|set-up|bootstrap|provisioning|initiali[sz]ation|command|script|step|process|job|operation|preparation) (?:\S+ )?(?:has )?failed)\b[^:]*)$`)
	// isProgress recognises the start of other work.
	isProgress = match.Lazily(`(?i)^[^a-z]*(?:info\W+)?(?:compiling|building|running|testing|linking|generating|starting|checking|linting|installed|downloaded|done|ok\b|success|finished|using cached|falling back|continuing)`)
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
	if last < 0 || e.said[last].at < e.wentOn || !e.diedOf(last) {
		return 0, Error, false
	}
	fault = e.clearest(last)
	switch s := e.said[fault]; {
	case e.Outcome == steps.Interrupted && !s.rule.Machine:
		return 0, Error, false
	case e.failedBefore(fault), !s.rule.Machine && e.isRefused(fault):
		return 0, Error, false
	case !s.rule.Machine && e.isLocal(s.at, e.said[0].at, len(e.lines)-1):
		return fault, Local, true
	}
	return fault, Error, true
}

// isFatal reports whether the i-th line's fault is stated as final, not as a warning or with a promise to try again.
func (e *ending) isFatal(i int) bool {
	s := e.said[i]
	for j := i; j > 0 && wording.Indent(e.said[j].text) > 0 && !s.traits.Any(loud|soft) && e.said[j-1].at == e.said[j].at-1; j-- {
		s.traits |= e.said[j-1].traits & (loud | soft)
	}
	return !s.traits.Any(soft)
}

// diedOf reports whether all that follows the i-th line is its consequence.
func (e *ending) diedOf(i int) bool {
	const longestAfterword = 5
	fault := e.said[i]
	fatal, retried, plain := e.isFatal(i), false, 0
	for j, s := range e.said[i+1:] {
		adjoins := s.at-e.said[i+j].at <= 2 && plain == 0
		switch {
		case s.rule != nil, s.text == "Caused by:":
		case s.weight() >= troubled && isTestResult(s.text) && !fault.rule.Machine:
			return false
		case s.traits.Any(loud|wording.Trouble) && !s.traits.Any(soft) && givesUp(s.text) && plain <= 2:
			fatal, retried = true, false
		case s.traits.Any(wording.Retry):
			retried = true
		case s.wrapUp:
			if strings.HasPrefix(s.text, "FATAL") || givesUp(s.text) && plain == 0 {
				fatal, retried = true, false
			}
		case s.weight() >= troubled && fatal && !retried && adjoins && isReasonless(s.text):
		case s.weight() >= troubled:
			continues := wording.Indent(s.text) > 0 && adjoins || sharesLabel(fault.text, s.text)
			if !fatal || retried || !continues && !(adjoins && (fault.rule.Machine || s.traits.Any(wording.Transfer))) && !e.explains(i+j+1) &&
				(s.weight() == erring || !s.traits.Any(wording.Transfer)) {
				return false
			}
		case isProgress(s.text) && !s.traits.Any(wording.Advice):
			if plain += 3; plain > longestAfterword || !slices.ContainsFunc(e.said[i+j+1:], func(s said) bool { return s.wrapUp }) {
				return false
			}
		case s.isPlain() && !s.traits.Any(wording.Transfer):
			if plain++; plain > longestAfterword {
				return false
			}
		}
	}
	return fatal && (!retried || e.repeats(i))
}

// explains reports whether the i-th line goes on from a heading such as "Caused by:".
func (e *ending) explains(i int) bool {
	return wording.Indent(e.said[i].text) > 0 && strings.HasSuffix(e.said[i-1].text, ":")
}

// sharesLabel recognises the lines of a message that its tool labels one by one.
func sharesLabel(first, later string) bool {
	for _, label := range []string{"npm ", "[ERROR] ", "│", "Caused by"} {
		if strings.HasPrefix(later, label) && (strings.HasPrefix(first, label) || label == "Caused by") {
			return true
		}
	}
	return false
}

// repeats reports whether the i-th line's fault had struck before: a loop then ran out of tries.
func (e *ending) repeats(i int) bool {
	const reach = 60
	s := e.said[i]
	return slices.ContainsFunc(e.search(s.at-reach, s.at-1, ""), func(hit known.Hit) bool { return !hit.Own })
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

// failedBefore reports whether something of the job's own failed before the i-th line's fault.
func (e *ending) failedBefore(i int) bool {
	parted := false
	for _, s := range slices.Backward(e.said[:i]) {
		switch {
		case s.rule != nil:
			parted = false
		case s.isPlain():
			parted = true
		case s.weight() < troubled:
		case isTestResult(s.text) && !e.said[i].rule.Machine, s.traits.Any(wording.Assertion) && s.weight() == erring:
			return true
		case parted && s.weight() == erring && !s.traits.Any(wording.Transfer) && !strings.HasSuffix(s.text, ":") && !e.said[i].rule.Machine:
			return true
		}
	}
	return false
}

// isRefused reports whether the ending holds a permanent refusal, which outweighs any passing fault.
func (e *ending) isRefused(fault int) bool {
	for i, s := range e.said {
		if isRefusal(s.text) && !s.traits.Any(wording.Advice|wording.Quote|wording.Frame) && (i >= fault || e.isFatal(i) && s.weight() >= troubled) && !isThrottled(s.text) {
			return true
		}
	}
	return false
}
