package config

import (
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// doubt is a way of writing that is allowed, but would never match what was meant.
type doubt struct {
	key     string // pattern or contains; empty for both
	holds   string // spares most of a long list the slower sign
	sign    *regexp.Regexp
	warning string
}

var doubts = sync.OnceValue(func() []doubt {
	return []doubt{
		{"", "T", regexp.MustCompile(`^\^?\d{4}-\d\d-\d\dT\d\d:`), "begins with a timestamp, which lines are matched without"},
		{"pattern", "/", regexp.MustCompile(`^/.*(?:/i|[\\*+].*/)$`), "has slashes around it, which are matched as text; for any letter case, begin it with (?i)"},
		{"pattern", "[", regexp.MustCompile(`(?:^|[^\\])\[(?i:error|warn|warning|fatal|fail|failed|info)\]`), `has a word in [ ], which matches just one of its letters; write \[ and \], or use contains`},
		{"pattern", `\\`, regexp.MustCompile(`(?:^|[^\\])\\\\[dsSw][+*{]`), "has a doubled backslash, which matches a backslash; outside double quotes, write one"},
		{"contains", "", regexp.MustCompile(`\.\*|\\[dsSw][+*{]`), "is plain text; for a regular expression, use pattern"},
	}
})

// doubtPattern warns of text that is to be looked for in a log.
func (p *parser) doubtPattern(e entry, text string) {
	if _, curly := withoutCurlyQuotes(text); curly && e.value.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) == 0 {
		p.warn(e.line, "the curly quotes around %s are part of it; YAML's quotes are straight", e.key)
	}
	for _, d := range doubts() {
		if (d.key == "" || d.key == e.key) && strings.Contains(text, d.holds) && d.sign.MatchString(text) {
			p.warn(e.line, "%s %s", e.key, d.warning)
		}
	}
}
