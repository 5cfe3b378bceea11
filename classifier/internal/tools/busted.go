package tools

func init() {
	on(`^(?:Failure|Error) (?:→|->) \S+\.lua @ \d+$`, func(l *log, at int, _ []string) {
		l.report(Finding{Test: l.text(at + 1), At: at + 2, From: at, To: l.paragraph(at)})
	})
}
