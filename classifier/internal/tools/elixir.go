package tools

func init() {
	on(`^ +\d*\d\) (?:test|doctest|property) (.+ \([\w.]+\))$`, func(l *log, at int, m []string) {
		l.report(Finding{Test: m[1], At: l.next(at + 1), From: at, To: l.indented(at)})
	})
	on(`^(?:\d+ \w+, )*\d+ tests?, (\d+) failures?`, tally)
	on(`^\*\* \((?:CompileError|SyntaxError|TokenMissingError)\) `, func(l *log, at int, _ []string) { l.complaint(at, l.indented(at)) })
	success(`^(\d+ \w+, )*\d+ tests?, 0 failures`)
}
