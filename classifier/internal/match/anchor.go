package match

import (
	"regexp/syntax"
	"slices"
)

// anchor is how a line must begin to match a branch.
type anchor struct {
	starts choice // nil if any line may
	indent bool   // white space may come first
}

func anchorOf(tree *syntax.Regexp) anchor {
	if tree.Op != syntax.OpConcat || tree.Sub[0].Op != syntax.OpBeginText {
		return anchor{}
	}
	rest := tree.Sub[1:]
	a := anchor{indent: isIndentation(rest[0])}
	if a.indent {
		rest = rest[1:]
	}
	a.starts = studySequence(rest).openings()
	for _, l := range a.starts {
		if l.text == "" || a.indent && l.text[0] <= ' ' {
			return anchor{}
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
	return a.starts == nil || a.allowsAt(line, indentation(line))
}

// allowsAt is for a line whose indentation ends at at.
func (a *anchor) allowsAt(line []byte, at int) bool {
	if !a.indent {
		at = 0
	}
	for _, l := range a.starts {
		if l.at(line, at) {
			return true
		}
	}
	return false
}

// openings returns the keys of the lines that it allows, or nil if they may have any.
func (a *anchor) openings() (keys []int) {
	for _, l := range a.starts {
		text := []byte(l.text)
		if text = text[indentation(text):]; len(text) < 2 {
			return nil
		}
		keys = append(keys, opening(text))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

const openingKeys = 512

// opening hashes the first two bytes of a line after its indentation.
func opening(text []byte) int { return (int(text[0]|caseBit)*37 + int(text[1]|caseBit)) % openingKeys }

func indentation(line []byte) (n int) {
	for n < len(line) && line[n] <= ' ' {
		n++
	}
	return n
}
