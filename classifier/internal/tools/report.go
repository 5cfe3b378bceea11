package tools

import (
	"strings"

	"github.com/mulligan-ci/mulligan/classifier/internal/steps"
)

// Report returns the finding for an entry of a test report, whose message and stack are the lines.
func Report(test string, lines []steps.Line) Finding {
	l, last := &log{lines: lines}, len(lines)-1
	return Finding{Test: test, Key: test, At: max(l.explain(0, last), 0), To: last, End: last, SetUp: isJavaSetUp(OwnName(test)) && !strings.HasPrefix(OwnName(test), "Test")}
}

// OwnName returns a test's name without its file, class or suite, which reports and logs spell differently.
func OwnName(test string) string {
	name, parameters, found := strings.Cut(test, "[")
	name, _, _ = strings.Cut(name, "(")
	for _, separator := range []string{"::", ".", "#", " › ", " > "} {
		name = after(name, separator)
	}
	if found {
		name += "[" + parameters
	}
	return strings.TrimSpace(name)
}
