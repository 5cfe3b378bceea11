package tools

func init() {
	on(`^\d+:\d\d \+\d+(?: ~\d+)? -\d+: (.+) \[E\]$`, func(l *log, at int, m []string) { l.failed(m[1], at, l.indented(at)) })
	on(`^\d\d:\d\d \+\d+(?: ~\d+)? -(\d+): Some tests failed`, tally)
	on(`^ *error [•-] .*\.dart:\d+:\d+ [•-] `, func(l *log, at int, _ []string) { l.complaint(at, at) })
	success(`: All tests passed!$`)
}
