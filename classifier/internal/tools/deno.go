package tools

func init() {
	on(`^(\S.*) => (?:\.\.?/|file:|https?:)\S+\.[cm]?[jt]sx?:\d+:\d+$`, func(l *log, at int, m []string) {
		if begins("error: ")(l.text(at + 1)) {
			l.report(Finding{Test: m[1], At: at + 1, From: at, To: l.paragraph(at)})
		}
	})
	on(`^FAILED \| \d+ passed.*? \| (\d+) failed`, tally)
}
