package tools

import (
	"strconv"
	"strings"

	"github.com/mulligan-ci/mulligan/classifier/internal/wording"
)

func init() {
	on(`^\s+(\d+) failing$`, mochaFailures)
	success(`^\s+\d+ passing \(`)
}

// mochaFailures reads the numbered list after the totals.
func mochaFailures(l *log, at int, m []string) {
	tally(l, at, m)
	count, _ := strconv.Atoi(m[1])
	const longestDiff = 2000
	for n, item := 1, at; n <= count; n++ {
		label := strconv.Itoa(n) + ")"
		if item = l.first(item+1, item+longestDiff, begins(label)); item < 0 {
			return
		}
		to := l.until(item, func(text string) bool {
			return numbered(text) || wording.Indent(text) == 0 && !wording.Of(text).Any(wording.Exception)
		})
		titleEnd := or(l.first(item, min(item+12, to), func(text string) bool { return strings.HasSuffix(text, ":") }), item)
		var title []string
		for i := item; i <= titleEnd; i++ {
			title = append(title, strings.Fields(strings.TrimPrefix(l.trimmed(i), label))...)
		}
		test := strings.TrimSuffix(strings.Join(title, " "), ":")
		l.report(Finding{Test: test, At: l.next(titleEnd), From: item, To: to, SetUp: strings.Contains(test, `"before `)})
	}
}
