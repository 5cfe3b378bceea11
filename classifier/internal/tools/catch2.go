package tools

func init() {
	on(`^\S+[:(]\d+\)?: FAILED:$`, func(l *log, at int, _ []string) {
		rule := begins("----------")
		title := l.last(at-reach, l.last(at-reach, at, rule)-1, rule)
		if title >= 0 {
			l.report(Finding{Test: l.text(title + 1), At: l.next(at), From: title + 1, To: l.paragraph(at)})
		}
	})
	on(`^test cases: +\d+ \|.* (\d+) failed$`, tally)
}
