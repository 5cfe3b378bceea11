package tools

import (
	"strings"

	"github.com/mulligan-ci/mulligan/classifier/internal/wording"
)

func init() {
	on(`^\s+(?:Failure/Error:|Got \d+ failures?)`, rspecExample)
	on(`^rspec '?\S+ # (.+)`, func(l *log, at int, m []string) { l.named(m[1], "", at) })
	on(`^An error occurred (?:while loading|in a .* hook)`, func(l *log, at int, _ []string) {
		to := l.until(at, begins("An error occurred", "Finished in", "No examples found"))
		l.report(Finding{Kind: Compile, At: or(l.explain(at+2, to), at), From: at, To: to, SetUp: true})
	})
	on(`^\d+ examples?, (\d+) failures?(?:, (\d+) errors,)?`, tally)
	success(`^\d+ examples?, 0 failures(, \d+ pending)?$`)
}

func rspecExample(l *log, at int, _ []string) {
	title := l.last(at-3, at-1, numbered)
	if title < 0 || strings.HasPrefix(l.text(l.last(at-20*reach, at, begins("Failures:", "Pending:"))), "Pending:") {
		return
	}
	f := Finding{Test: item(l.text(title)), At: at, From: title, To: l.indented(title)}
	// An exception's class and message follow the line of source that raised it.
	if class := l.first(at+1, min(at+8, f.To), func(text string) bool {
		return strings.HasSuffix(text, ":") && wording.Of(text).Any(wording.Exception)
	}); class >= 0 {
		f.At = l.next(class)
	} else if strings.HasSuffix(l.text(at), ":") {
		f.At = l.next(at)
	}
	l.report(f)
}
