package tools

// Bun prints a test's error before its name.
func init() {
	on(`^\(fail\) (.+?)(?: \[[\d.]+m?s\])?$`, func(l *log, at int, m []string) {
		previous := l.last(at-40, at-1, begins("(pass) ", "(fail) "))
		if cause := l.last(max(previous+1, at-40), at-1, either(begins("error: "), holds("Error: "))); cause >= 0 {
			l.report(Finding{Test: m[1], At: cause, From: cause, To: at})
			return
		}
		l.named(m[1], "", at)
	})
}
