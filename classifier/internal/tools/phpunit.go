package tools

import (
	"strings"
)

func init() {
	on(`^There (?:was|were) \d+ (?:failure|error)s?:$`, phpUnitList)
	on(`^Tests: \d+, Assertions: \d+(?:, Errors: (\d+))?(?:, Failures: (\d+))?`, tally)
	on(`^ +FAILED +(\S+ > .+?)(?:  +\w+)?$`, func(l *log, at int, m []string) { l.failed(m[1], at, l.until(at, begins("───", "Tests: "))) })
	on(`^(?:PHP )?(?:Fatal|Parse) error: .* (?:on line |\.php:)\d+`, func(l *log, at int, _ []string) {
		l.report(Finding{Kind: Crash, At: at, From: at, To: l.paragraph(at)})
	})
	on(`^FAIL (.+) \[(\S+\.phpt)\]`, func(l *log, at int, m []string) {
		l.report(Finding{Test: m[2], At: at, From: or(l.last(at-20, at, holds("====DIFF====")), at)})
	})
	on(`^ +Line +\S+\.php`, func(l *log, at int, _ []string) {
		l.report(Finding{Kind: Compile, At: at + 2, From: at, To: l.paragraph(at)})
	})
	success(`^OK \(\d+ tests?, \d+ assertions?\)`)
	wrapUp(`^(FAILURES|ERRORS)!$`, `^Script .* returned with error code`, `^(install|update|require|audit|create-project) \[-`, `^In \w+\.php line \d+:`)
}

func phpUnitList(l *log, at int, _ []string) {
	ends := begins("There was ", "There were ", "FAILURES!", "ERRORS!", "Tests: ")
	for i := at + 1; i < len(l.lines) && !ends(l.text(i)); i++ {
		if text := l.text(i); numbered(text) && text[0] != ' ' {
			test := item(text)
			for _, arguments := range []string{" (", " with data ("} {
				test, _, _ = strings.Cut(test, arguments)
			}
			to := l.until(i, func(text string) bool { return ends(text) || numbered(text) || text == "--" })
			f := Finding{Test: test, At: l.next(i), From: i, To: to}
			if holds("two strings are", "two arrays are", "two objects are")(l.text(f.At)) {
				f.Detail = l.text(l.first(f.At+4, to, begins("-")))
			}
			l.report(f)
		}
	}
}
