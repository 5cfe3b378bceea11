package match

import (
	"regexp/syntax"
	"slices"
)

// anchor is how a line must begin and end to match a branch.
type anchor struct {
	fixed  bool   // a match begins where the line does
	starts choice // nil if any line may
	end    literal
	indent bool // white space may come first
}

func anchorOf(tree *syntax.Regexp) anchor {
	a := openingOf(tree)
	if n := len(tree.Sub); tree.Op == syntax.OpConcat && tree.Sub[n-1].Op == syntax.OpEndText && tree.Sub[n-2].Op == syntax.OpLiteral {
		if spellings := study(tree.Sub[n-2]).spellings; len(spellings) == 1 {
			a.end = spellings[0]
		}
	}
	return a
}

func openingOf(tree *syntax.Regexp) anchor {
	if tree.Op != syntax.OpConcat || tree.Sub[0].Op != syntax.OpBeginText {
		return anchor{}
	}
	rest := tree.Sub[1:]
	a := anchor{fixed: true, indent: isIndentation(rest[0])}
	if a.indent {
		rest = rest[1:]
	}
	// Nothing after a repeat can be part of an opening.
	if i := slices.IndexFunc(rest, func(re *syntax.Regexp) bool { return re.Op == syntax.OpStar || re.Op == syntax.OpPlus }); i >= 0 {
		rest = rest[:i+1]
	}
	a.starts = studySequence(rest).openings()
	for _, l := range a.starts {
		if l.text == "" || a.indent && l.text[0] <= ' ' {
			return anchor{fixed: true}
		}
	}
	return a
}

func isIndentation(re *syntax.Regexp) bool {
	if re.Op != syntax.OpStar && re.Op != syntax.OpPlus {
		return false
	}
	sub := re.Sub[0]
	return (sub.Op == syntax.OpLiteral && len(sub.Rune) == 1 || sub.Op == syntax.OpCharClass && len(sub.Rune) > 0) && sub.Rune[len(sub.Rune)-1] <= ' '
}

func (a *anchor) allows(line []byte) bool {
	if a.end.text != "" && !a.end.at(line, len(line)-len(a.end.text)) {
		return false
	}
	at := 0
	if a.indent {
		at = indentation(line)
	}
	for _, l := range a.starts {
		if l.at(line, at) {
			return true
		}
	}
	return a.starts == nil
}

func indentation(line []byte) (n int) {
	for n+4 <= len(line) && string(line[n:n+4]) == "    " {
		n += 4
	}
	for n < len(line) && line[n] <= ' ' {
		n++
	}
	return n
}
