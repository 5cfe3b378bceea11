package tools

import "strings"

// PHPUnit's --testdox.
func init() {
	on(`^ ✘ (.+?)(?: \[[\d.]+ ms\])?$`, func(l *log, at int, m []string) {
		to := l.until(at, func(text string) bool { return !begins("│", "┐", "├", "┴")(text) })
		message := l.first(at+1, to, func(text string) bool { return strings.Trim(text, " │┐├┴") != "" })
		if message >= 0 {
			l.report(Finding{Test: m[1], At: message, From: at, To: to})
		}
	})
}
