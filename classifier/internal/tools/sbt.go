package tools

func init() {
	on(`\[error\] Test (\S+) failed: (.*?)(?:, took [\d.]+ ?s(?:ec)?)?$`, func(l *log, at int, m []string) {
		l.report(Finding{Test: m[1], At: at, From: at, To: l.until(at, notSbtDetail), Message: m[2]})
	})
	on(`^(?:\[info\] +)?- (.+) \*\*\* FAILED \*\*\*`, func(l *log, at int, m []string) { l.failed(m[1], at, l.until(at, notSbtDetail)) })
	on(`^\[error\] (?:\S+\.(?:scala|java|sbt):\d+:|-- .*Error: )`, func(l *log, at int, _ []string) {
		l.complaint(at, l.until(at, either(holds(".scala:", " found"), func(text string) bool { return !begins("[error]")(text) })))
	})
	on(`^\[error\] Failed: Total \d+, Failed (\d+), Errors (\d+)`, tally)
	wrapUp(`^\[error\] (Total time|\(.*\) (sbt.TestsFailedException|Compilation failed)|\w+ errors? found)`)
}

func notSbtDetail(text string) bool {
	return !begins("[info]   ", "[error]   ")(text) && text[0] != ' '
}
