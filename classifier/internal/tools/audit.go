package tools

// The scanners of dependencies, whose advisories quote all manner of faults.
func init() {
	on(`^│ (?:critical|high|moderate|low) +│ `, func(l *log, at int, _ []string) {
		l.report(Finding{Kind: Compile, At: at, From: at - 1, To: l.paragraph(at)})
	})
	on(`^Severity: (?:critical|high|moderate|low)$`, func(l *log, at int, _ []string) {
		l.report(Finding{Kind: Compile, At: at + 1, From: at - 1, To: l.paragraph(at)})
	})
	on(`^Vulnerability #\d+: GO-|^error\[(?:vulnerability|unmaintained|unsound|banned|rejected|yanked)\]: `, func(l *log, at int, _ []string) {
		l.complaint(at, l.paragraph(at))
	})
	on(`^Crate: +\S+$`, func(l *log, at int, _ []string) {
		if to := l.paragraph(at); l.first(at, to, begins("Solution:")) >= 0 {
			l.report(Finding{Kind: Compile, At: or(l.first(at, to, begins("Title:")), at), From: at, To: to})
		}
	})
	on(`^Found \d+ known vulnerabilit`, func(l *log, at int, _ []string) { l.complaint(at, l.paragraph(at)) })
}
