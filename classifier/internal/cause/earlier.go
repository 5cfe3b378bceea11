package cause

import (
	"slices"
	"strings"

	"github.com/mulligan-ci/mulligan/classifier/internal/match"
	"github.com/mulligan-ci/mulligan/classifier/internal/wording"
)

var (
	// isTestResult recognises a failed check in the words of any test runner.
	isTestResult = match.Lazily(`^\W*(?:FAIL|FAILED|FAILURE)\]?:? +\S*(?i:test|spec)|(?i:\b(?:test|spec|scenario|check|assertion)s?\b[^:]{0,80}\bfail(?:ed|ing|ures?)\b|\bfail(?:ed|ing) (?:test|spec|scenario))|` +
		`\d (?:passed|pass|successes)\W+[1-9]\d* fail|AssertionError|^[1-9]\d* failures?!|^# FAIL: +[1-9]`)
	// isCrash recognises a program's death behind whatever prefix its supervisor adds.
	isCrash = match.Lazily(`panic: runtime error|Segmentation fault|\(core dumped\)|panicked at `)
	// isShellError recognises a mistake in a script.
	isShellError = match.Lazily(`: line \d+: .*(?:unbound variable|command not found|syntax error|Permission denied)`)
	// failsToServe recognises a service of the job's own that could not start.
	failsToServe = match.Lazily(`EADDRINUSE|[Aa]ddress already in use|port is already allocated`)
	// endsBuild recognises the last line of a build that has failed.
	endsBuild = match.Lazily(`^\S*make(?:\[\d+\])?: \*\*\* |^BUILD FAILED in |^ninja: build stopped|^error Command failed with exit|^\*\* \w+ FAILED`)
	// announcesOutput recognises a wrapper that goes on to show what its command printed.
	announcesOutput = match.Lazily(`(?i)\bcommand (?:\S+ )?failed\b`)
	// isHarmless recognises the errors that scripts pass over as a matter of course.
	isHarmless = match.Lazily(`No such (?:container|image|network|volume)|No names found|not a git repository|no process found|dependency resolver does not currently`)
)

// failedBefore reports whether something of the job's own failed before the i-th line's fault.
func (e *ending) failedBefore(i int) bool {
	parted := false
	for _, s := range slices.Backward(e.said[:i]) {
		switch {
		case s.rule != nil:
			parted = false
		case !e.said[i].rule.Machine && !s.wrapUp && (isShellError(s.text) || failsToServe(s.text) || marksFailedTest(s.text) && !s.traits.Any(wording.Transfer) && !strings.Contains(s.text, "Failed to ")):
			return true
		case s.isPlain():
			parted = true
		case s.weight() < troubled, isHarmless(s.text):
		case (isTestResult(s.text) || isCrash(s.text)) && !e.said[i].rule.Machine, isComparison(s.text) && s.weight() == erring:
			return true
		case parted && s.weight() == erring && !s.traits.Any(wording.Transfer) && !strings.HasSuffix(s.text, ":") && !e.said[i].rule.Machine && !announcesOutput(s.text):
			return true
		}
	}
	return false
}

// endedBefore reports whether a build had failed of its own before the first fault: the faults are then in reporting that.
func (e *ending) endedBefore(fault int) bool {
	first := slices.IndexFunc(e.said, func(s said) bool { return s.rule != nil && !s.traits.Any(soft) })
	end := slices.IndexFunc(e.said[:max(first, 0)], func(s said) bool { return endsBuild(s.text) })
	return end > 0 && !e.said[fault].rule.Machine
}
