package tools

func init() {
	on(`^\s*(?:──|--) (?:\d+\. )?(?:Failure|Error)(?: \([^)]*\))?: (.+?)(?: \(@[^)]*\))? *[─-]*$`, func(l *log, at int, m []string) {
		l.failed(m[1], at, l.paragraph(at))
	})
	on(`^\* checking .* \.\.\. ERROR$`, func(l *log, at int, _ []string) {
		to := l.until(at, begins("* "))
		if l.first(at, to, holds("testthat")) < 0 {
			l.report(Finding{Kind: Task, At: or(l.explain(at+1, to), at), From: at, To: to, SetUp: true})
		}
	})
}
