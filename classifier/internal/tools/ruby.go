package tools

func init() {
	on(`\.rb:\d+:.* \((?:NoMethod|Name|Argument|Type|Load|Syntax|Key|ZeroDivision)Error\)$`, func(l *log, at int, _ []string) {
		l.report(Finding{Kind: Exception, At: at, From: at, To: l.indented(at)})
	})
	on(`^\S+:\d+:\d+: [CWEF]: \S`, func(l *log, at int, _ []string) { l.complaint(at, at+2) })
	on(`\.rb:\d+: \[BUG\] `, func(l *log, at int, _ []string) { l.report(Finding{Kind: Crash, At: at, From: at, To: at + 10}) })
	wrapUp(`^(rake|rails|bin/rails) aborted!`, `^Tasks: TOP => `, `^\(See full trace by running`, `^Command failed with status \(`,
		`^An error occurred while installing .* Bundler`, `^Make sure that .gem install`, `^In Gemfile:`, `^continue\.$`, `terminated with exception \(report_on`)
	success(`^Bundle complete!`, `^\d+ gems? installed$`)
}
