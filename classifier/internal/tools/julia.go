package tools

import (
	"strings"
)

func init() {
	on(`^(?:\s*From worker \d+:\s+)?(?:(.+): )?(?:Test Failed|Error During Test) at \S+`, juliaTest)
	on(`Some tests did not pass: \d+ passed, (\d+) failed, (\d+) errored`, tally)
	on(`^(?:\[\d+\] )?signal \(?\d+(?:\.-?\d+)?\)?(?: \(-?\d+\))?: (?:Segmentation|Abort|Bus|Illegal)`, func(l *log, at int, _ []string) {
		frame := l.first(at+1, at+20, func(text string) bool {
			return strings.Contains(text, " at ") && !holds("in expression", "libc.so", "unknown function")(text)
		})
		l.report(Finding{Kind: Crash, Vague: true, At: at, From: at, To: l.paragraph(at), Detail: l.text(frame)})
	})
	success(`^ +Testing \S+ tests passed`)
	wrapUp(`^ERROR: (LoadError: )?Package \S+ errored during testing`, `^in expression starting at`)
}

func juliaTest(l *log, at int, m []string) {
	test := m[1]
	if testset, found := strings.CutPrefix(l.text(at-1), "Error in testset "); found && test == "" {
		test = strings.TrimSuffix(testset, ":")
	}
	to := l.until(at, holds("Test Failed at", "Error During Test at", "Test Summary:", "Error in testset"))
	f := Finding{Test: test, At: l.next(at), From: at, To: to}
	switch thrown := l.trimmed(f.At); {
	case strings.HasPrefix(thrown, "Got exception outside"):
		f.At = l.next(f.At)
	case thrown == "Test threw exception":
		f.At = l.next(l.next(f.At))
	}
	l.report(f)
}
