// Package match tries thousands of regular expressions on a line for about
// the price of reading it. A table of 4-grams rules out the patterns whose
// required text is absent, and a pattern is compiled only once a line gets
// past that. The result is always that of package regexp.
package match

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Pattern is a lazily compiled regular expression, safe for concurrent use.
type Pattern struct {
	expr  string
	needs []choice // every match holds a literal of each; the most telling first
	plain bool     // holding the one literal is all that it asks

	once     sync.Once
	compiled *regexp.Regexp
}

// Parse reads an RE2 expression, and fails exactly when regexp.Compile would.
func Parse(expr string) (*Pattern, error) {
	if !strings.ContainsAny(expr, `\.+*?()|[]{}^$`) && utf8.ValidString(expr) {
		return Text(expr), nil
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, err
	}
	return &Pattern{expr: expr, needs: requirements(tree)}, nil
}

// MustParse is Parse for expressions that are part of the program.
func MustParse(expr string) *Pattern {
	p, err := Parse(expr)
	if err != nil {
		panic(err)
	}
	return p
}

// Text returns the pattern that matches any line holding text.
func Text(text string) *Pattern {
	text = strings.ToValidUTF8(text, string(utf8.RuneError))
	p := &Pattern{expr: regexp.QuoteMeta(text)}
	// To regexp, U+FFFD also stands for any invalid byte.
	if text != "" && !strings.ContainsRune(text, utf8.RuneError) {
		p.needs, p.plain = []choice{{{text: text}}}, true
	}
	return p
}

// Regexp returns the compiled expression, for a caller that needs its groups.
func (p *Pattern) Regexp() *regexp.Regexp {
	p.once.Do(func() { p.compiled = regexp.MustCompile(p.expr) })
	return p.compiled
}

// Indexed reports whether the pattern requires enough plain text for a Set to
// filter by. If not, it is tried on every line.
func (p *Pattern) Indexed() bool {
	return len(p.needs) > 0 && p.needs[0].shortest() >= minLiteral
}

// Match reports whether the line holds a match.
func (p *Pattern) Match(line []byte) bool {
	return p.Possible(line) && (p.plain || p.Regexp().Match(line))
}

// Possible reports whether text holds all the plain text that a match requires.
// If it does not, none of its lines can match.
func (p *Pattern) Possible(text []byte) bool {
	for _, need := range p.needs {
		if !slices.ContainsFunc(need, func(l literal) bool { return l.in(text) }) {
			return !p.plain && hasOddFold(text)
		}
	}
	return true
}

// NeedsLineBreak reports whether the pattern requires a line feed, and so can match no line.
func (p *Pattern) NeedsLineBreak() bool {
	return slices.ContainsFunc(p.needs, func(need choice) bool {
		return !slices.ContainsFunc(need, func(l literal) bool { return !strings.Contains(l.text, "\n") })
	})
}
