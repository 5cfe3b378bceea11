package tools

import (
	"strings"

	"github.com/mulligan-ci/mulligan/classifier/internal/wording"
)

func init() {
	on(`^(?:Chrome|HeadlessChrome|Firefox|PhantomJS|Safari|Edge|Electron)[\w .]* \([^)]+\) (.+) FAILED$`, func(l *log, at int, m []string) {
		l.failed(m[1], at, l.indented(at))
	})
	on(`^FAILED TESTS:$`, karmaSummary)
	on(`^\d+ specs?, (\d+) failures?`, jasmineFailures)
}

func karmaSummary(l *log, at int, _ []string) {
	for i := at + 1; i < len(l.lines) && i-at < 20*reach; i++ {
		if test, found := strings.CutPrefix(l.trimmed(i), "✖ "); found {
			to := l.until(i, func(text string) bool {
				return begins("✖ ")(text) || wording.Indent(text) < wording.Indent(l.text(i))
			})
			l.failed(test, i, to)
		}
	}
}

func jasmineFailures(l *log, at int, m []string) {
	tally(l, at, m)
	for i := l.last(at-4*reach, at, begins("Failures:")); i >= 0 && i < at; i++ {
		if numbered(l.text(i)) && l.trimmed(i+1) == "Message:" {
			l.report(Finding{Test: item(l.text(i)), At: i + 2, From: i, To: l.indented(i)})
		}
	}
}

// item returns the text of a numbered line.
func item(text string) string {
	_, rest, _ := strings.Cut(text, ") ")
	return rest
}
