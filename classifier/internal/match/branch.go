package match

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// branch is one alternative of a pattern. Package regexp takes time in
// proportion to an expression's size, so each is filtered and run by itself.
type branch struct {
	needs  []choice // every match holds a literal of each; the most telling first
	plain  bool     // holding the one literal is all that it asks
	regexp *lazyRegexp
}

func parseBranch(expr string) (branch, error) {
	if !strings.ContainsAny(expr, `\.+*?()|[]{}^$`) && utf8.ValidString(expr) {
		return textBranch(expr), nil
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return branch{}, err
	}
	f := study(tree)
	needs := f.required()
	slices.SortStableFunc(needs, func(a, b choice) int { return b.worth() - a.worth() })
	return branch{needs, tree.Op == syntax.OpLiteral && f.spellings != nil, &lazyRegexp{expr: expr}}, nil
}

func textBranch(text string) branch {
	text = strings.ToValidUTF8(text, string(utf8.RuneError))
	b := branch{regexp: &lazyRegexp{expr: regexp.QuoteMeta(text)}}
	// To regexp, U+FFFD also stands for any invalid byte.
	if text != "" && !strings.ContainsRune(text, utf8.RuneError) {
		b.needs, b.plain = []choice{{{text: text}}}, true
	}
	return b
}

func (b *branch) indexed() bool { return len(b.needs) > 0 && b.needs[0].shortest() >= minLiteral }

// match may miss in a line that hasOddFold.
func (b *branch) match(line []byte) bool {
	return b.possible(line) && (b.plain || b.regexp.get().Match(line))
}

func (b *branch) possible(text []byte) bool {
	for _, need := range b.needs {
		if !need.in(text) {
			return false
		}
	}
	return true
}

func (b *branch) needsLineBreak() bool {
	return slices.ContainsFunc(b.needs, func(need choice) bool {
		return !slices.ContainsFunc(need, func(l literal) bool { return !strings.Contains(l.text, "\n") })
	})
}
