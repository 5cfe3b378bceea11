package tools

import (
	"strings"
)

func init() {
	on(`^(?:\d+: )?\[  FAILED  \] (\S+\.[^\s,]+)(?:, where .*?)?( \(\d+ ms\))?$`, googleTest)
	on(`^(?:\d+: )? ?(\d+) FAILED TESTS?$`, tally)
}

func googleTest(l *log, at int, m []string) {
	start := l.last(at-reach, at, holds("[ RUN      ] "+m[1]))
	failure := l.first(or(start, at-reach), at, func(text string) bool {
		return strings.HasSuffix(text, ": Failure") || strings.Contains(text, "): error: ")
	})
	if m[2] == "" || failure < 0 {
		l.named(m[1], "", at)
		return
	}
	f := Finding{Test: m[1], At: failure, From: or(start, failure), To: at}
	if strings.HasSuffix(l.text(failure), ": Failure") {
		f.Detail = l.text(failure + 1)
		if strings.HasSuffix(f.Detail, ":") || f.Detail == "Failed" {
			f.Detail = l.text(failure + 2)
		}
	}
	l.report(f)
}

// googleTestRunning returns the test that had begun, and not ended, by line at.
func googleTestRunning(l *log, at int) string {
	marker := l.last(at-reach, at, holds("[ RUN      ] ", "[       OK ] ", "[  FAILED  ] ", "[  SKIPPED ] "))
	_, test, _ := strings.Cut(l.text(marker), "[ RUN      ] ")
	return test
}
