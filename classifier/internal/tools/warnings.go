package tools

import "github.com/mulligan-ci/mulligan/classifier/internal/wording"

// Compilers, linters and site builders that were told to treat warnings as errors.
func init() {
	on(`^Aborted with \d+ warnings|^Failing due to -Werror|warnings found and -Werror|ESLint found too many warnings|^build finished with problems, \d+ warning|`+
		`^Compilation failed due to warnings|^Treating warnings as errors because`, fatalWarning)
}

func fatalWarning(l *log, at int, _ []string) {
	isWarning := func(text string) bool {
		return holds("arning", "WARNING")(text) && !wording.Of(text).Any(wording.Transfer|wording.Retry) && !holds("problem", "deprecated")(text)
	}
	if index := l.last(at-reach, at, begins("intersphinx inventory ")); index >= 0 && holds(", 1 warning")(l.text(at)) {
		l.report(Finding{Kind: Compile, At: index, From: index - 1, SetUp: true})
		return
	}
	warning := or(l.last(at-40, at-1, isWarning), at)
	l.complaint(warning, max(l.indented(warning), min(at, warning+10)))
}
