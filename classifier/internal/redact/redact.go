// Package redact removes secrets from log text.
package redact

import (
	"strings"
	"sync"

	"github.com/mulligan-ci/mulligan/classifier/internal/match"
)

const mark = "[redacted]"

// rule finds a secret: the last group of expr that took part in the match.
type rule struct {
	expr string
	// secret, if set, tells a secret from its look-alikes, given the part of the match before it.
	secret func(lead, value string) bool
}

type compiledRules struct {
	set      *match.Set
	patterns []*match.Pattern
}

var compiled = sync.OnceValue(func() compiledRules {
	patterns := make([]*match.Pattern, len(rules))
	for i, r := range rules {
		patterns[i] = match.MustParse(r.expr)
	}
	return compiledRules{match.NewSet(patterns), patterns}
})

// Text returns text with its secrets replaced, line for line.
func Text(text string) string {
	if !strings.Contains(text, "\n") {
		return redactLine(redactKeys(text))
	}
	lines := strings.Split(redactKeys(text), "\n")
	for i, line := range lines {
		lines[i] = redactLine(line)
	}
	return strings.Join(lines, "\n")
}

func redactLine(line string) string {
	c := compiled()
	var room [4]int
	for _, i := range c.set.Match(match.Bytes(line), room[:0]) {
		line = rules[i].apply(c.patterns[i], line)
	}
	return redactKeyLine(line)
}

func (r rule) apply(p *match.Pattern, line string) string {
	var out strings.Builder
	done := 0
	for _, at := range p.Regexp().FindAllStringSubmatchIndex(line, -1) {
		for at[len(at)-1] < 0 {
			at = at[:len(at)-2]
		}
		start, end := at[len(at)-2], at[len(at)-1]
		value := line[start:end]
		if isPlaceholder(value) || r.secret != nil && !r.secret(line[at[0]:start], value) {
			continue
		}
		out.WriteString(line[done:start])
		out.WriteString(mark)
		done = end
	}
	return out.String() + line[done:]
}
