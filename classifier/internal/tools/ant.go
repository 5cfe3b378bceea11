package tools

import (
	"strings"
)

func init() {
	on(`^\s*\[junit\] \s+(?:FAILED|Caused an ERROR)$`, antPlain)
	on(`^\s*\[junit\] Testcase: (.+):\s+(?:FAILED|Caused an ERROR)$`, func(l *log, at int, m []string) { antBlock(l, at, at, javaTest(m[1])) })
	on(`^\s*\[junit\] (?:Test|TEST) (\S+) FAILED`, antSuite)
	on(`^\s*\[junit\] Tests run: \d+, Failures: (\d+), Errors: (\d+)`, tally)
	on(`^\s*\[(?:javac|scalac)\] \S+:\d+: error: `, func(l *log, at int, _ []string) { l.complaint(at, at+2) })
}

func antPlain(l *log, at int, _ []string) {
	_, test, found := strings.Cut(l.text(at-1), "Testcase: ")
	if !found {
		return
	}
	test, _, _ = strings.Cut(test, " took ")
	const longestSuite = 20_000
	if suite := l.last(at-longestSuite, at, begins("[junit] Testsuite: ")); suite >= 0 {
		test = after(l.text(suite), " ") + "." + test
	}
	antBlock(l, at-1, at, test)
}

func antBlock(l *log, from, result int, test string) {
	to := l.until(result, func(text string) bool {
		return strings.TrimSpace(text) == "[junit]" || holds("Testcase: ", "Testsuite: ")(text) || !begins("[junit]")(text)
	})
	cause := or(l.explain(result+1, to), result)
	l.report(Finding{Test: test, At: cause, From: from, To: to, Message: after(l.text(cause), "[junit] ")})
}

// antSuite names a class only if the formatter named none of its tests.
func antSuite(l *log, at int, m []string) {
	const longestSuite = 20_000
	start := l.last(at-longestSuite, at, holds("Testsuite: "+m[1], "Running "+m[1]))
	if l.first(or(start, at-reach), at, holds("\tFAILED", "Caused an ERROR")) < 0 {
		l.named(m[1], "", at)
	}
}
