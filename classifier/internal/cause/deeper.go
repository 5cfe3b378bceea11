package cause

import (
	"strings"

	"github.com/mulligan-ci/mulligan/classifier/internal/match"
	"github.com/mulligan-ci/mulligan/classifier/internal/tools"
	"github.com/mulligan-ci/mulligan/classifier/internal/wording"
)

var (
	// marksFailedTest recognises how test runners that have no reader flag a test.
	marksFailedTest = match.Lazily(`^\s*FAIL(?:ED)?:? +\S*[A-Za-z]{2}\S*[/.:_-]|^\s*(?:Test|Assertion) [Ff]ailed: |^\s*[✗✖✘] \S|^\s*AssertionError\b|` +
		`\S(?::| \.\.\.) *(?: FAIL|FAILED)(?: \(.*\))?$|TEST FAIL(?:ED|URE): |` +
		`^\s*--- FAIL|\*\*\* FAILED|\*failed\*$|\| FAIL \|$|^\W{0,3}\[ *FAIL *\] +\S|^\W{0,3}\[ +FAILED +\] \S|^\s*\w+ FAILED$|failed on line \d|^!! +\d+ - |^\s*Found errors in |^Test \S+ condition:|` +
		`^\s*(?:\d+\) )?(?:Failure|FAILURE|Error found):$|^\s*Failed asserting |^\s*ASSERT: ?\w|\[EXECUTE\] \(X\)|^>> Message: |\): (?:fatal )?error: in "`)
	// marksError recognises a line that begins with an error's label.
	marksError = match.Lazily(`^\W{0,4}(?:error|Error|ERROR|fatal|FATAL)(?:\[\w+\])?[:\]] +\S+ \S|^\s*(?:\w+\.)*\w+(?:Error|Exception): \S`)
	// marksPlace recognises a complaint about a line of a file, and a check that ended in a warning.
	marksPlace = match.Lazily(`^\s*(?:\[[\w:]+\] ){0,2}[\w./-]+\.\w+[:(]\d+[\d:,)]*: \S+ \S| \.\.\. WARNING$| • \S+ at \S+:\d`)
	// countsFindings recognises a checker's last word, which leaves its findings above.
	countsFindings = match.Lazily(`(?i)\b[1-9]\d* (?:\w+ )?(?:warnings?|violations?|hints?|issues?|offenses?|problems?|errors?)\b|violations were found|found warnings|due to warnings|Errors, so I did not`)
)

// deeper searches the whole step for a cause, when its ending is no more than a
// summary: the first test that is flagged as failed, or else the last error or finding.
// What it finds is too far from the end to be excused.
func (v *view) deeper(summary *Failure) *Failure {
	const reach = 10_000
	found, kind := -1, Error
	for at := len(v.lines) - 1; at >= max(len(v.lines)-reach, 0); at-- {
		switch text := v.text(at); {
		case text == "" || v.lines[at].Number == summary.Line.Number:
		case marksFailedTest(text) && !isSummary(text):
			found, kind = at, Test
		case found < 0 && v.step.tallied == 0 && len(v.lines)-at < longestEnding && marksError(text) && v.isUnexplained(at):
			found = at
		}
	}
	counted := found < 0 && countsFindings(summary.Line.Text)
	for at := len(v.lines) - 1; counted && found < 0 && at >= max(len(v.lines)-longestEnding, 0); at-- {
		if marksPlace(v.text(at)) && v.isUnexplained(at) {
			found = at
		}
	}
	if found < 0 {
		return summary
	}
	to := found
	for to+1 < len(v.lines) && to-found < excerptLines && (wording.Indent(v.text(to+1)) > wording.Indent(v.text(found)) || v.text(to+1) == "" && v.lines[to+1].Text == "") {
		to++
	}
	f := &Failure{Kind: kind, Gist: strings.Clone(v.text(found)), unclear: summary.unclear && kind != Test}
	f.place(v.lines, found, found-1, max(to, found+2))
	return f
}

// isUnexplained reports whether an error is neither a known fault nor a summary, and no success follows it.
func (v *view) isUnexplained(at int) bool {
	return !isSummary(v.text(at)) && tools.RoleOf(v.text(at)) == tools.Ordinary && len(v.search(at, at)) == 0 &&
		!v.isQuoted(at) && v.lastSuccessBefore(len(v.lines), at) < 0
}
