package tools

import "strings"

func init() {
	on(`^ +To rerun use: --match "/(.+)/"`, func(l *log, at int, m []string) {
		if heading := l.last(at-reach, at, numbered); heading >= 0 {
			l.failed(strings.ReplaceAll(m[1], "/", " "), heading, at-1)
		}
	})
	wrapUp(`Test suite \S+ failed$`, `^Test suite \S+: FAIL$`)
}
