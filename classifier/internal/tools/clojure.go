package tools

func init() {
	on(`^(?:FAIL|ERROR) in \((.+?)\) \(\S+\)$`, func(l *log, at int, m []string) { l.failed(m[1], at, l.paragraph(at)) })
	success(`^0 failures, 0 errors\.$`)
}
