package tools

import (
	"strings"
)

func init() {
	on(`^(?:FAIL|ERROR)(?: \[[\d.]+s\])?: (.+)`, unittestBlock)
	on(`^(\w+ \([\w.]+\)) \.\.\. (?:FAIL|ERROR)$`, func(l *log, at int, m []string) { l.named(m[1], "", at) })
	on(`^FAILED \((?:failures=(\d+))?(?:, )?(?:errors=(\d+))?`, tally)
	success(`^OK( \((skipped|expected failures|SKIP)=.*)?$`)
}

func unittestBlock(l *log, at int, m []string) {
	if !strings.HasPrefix(l.text(at-1), "==========") && !strings.HasPrefix(l.text(at+1), "----------") {
		return
	}
	rule := or(l.first(at+1, at+3, begins("----------")), at)
	to := l.until(rule, begins("==========", "----------"))
	f := l.block(m[1], at, to)
	if traceback := l.last(rule, to, begins("Traceback (most")); traceback >= 0 {
		f.At, f.Depth = pythonRaised(l, traceback), Detailed
	}
	f.SetUp = strings.HasPrefix(m[1], "setUp") || l.first(at, to, holds(", in setUp")) >= 0
	l.report(f)
}
