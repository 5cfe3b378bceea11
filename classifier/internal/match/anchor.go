package match

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
)

// anchor is how a line must begin to match a branch.
type anchor struct {
	fixed  bool   // a match begins where the line does
	starts choice // nil if any line may
	indent bool   // white space may come first
}

func anchorOf(tree *syntax.Regexp) anchor {
	if tree.Op != syntax.OpConcat || tree.Sub[0].Op != syntax.OpBeginText {
		return anchor{}
	}
	rest := tree.Sub[1:]
	a := anchor{fixed: true, indent: isIndentation(rest[0])}
	if a.indent {
		rest = rest[1:]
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

// opener is up to eight bytes with which a branch's lines may begin, after their indentation.
type opener struct {
	word, mask  uint64
	key, branch int32
}

// openers returns nil if the lines that it allows may begin in any way.
func (a *anchor) openers(branch int) (openers []opener) {
	for _, l := range a.starts {
		text := Bytes(l.text)
		if text = text[indentation(text):]; len(text) < 2 {
			return nil
		}
		mask := ^uint64(0) >> (64 - 8*min(len(text), 8))
		if l.fold {
			mask &^= caseBits32<<32 | caseBits32
		}
		if o := (opener{firstWord(text) & mask, mask, opening(text), int32(branch)}); !slices.Contains(openers, o) {
			openers = append(openers, o)
		}
	}
	return openers
}

// firstWord reads eight bytes, as if zeros followed the text.
func firstWord(text []byte) uint64 {
	if len(text) >= 8 {
		return binary.LittleEndian.Uint64(text)
	}
	var padded [8]byte
	copy(padded[:], text)
	return binary.LittleEndian.Uint64(padded[:])
}

const openingKeys = 2048

// opening hashes the first two bytes of a line after its indentation.
func opening(text []byte) int32 {
	return (int32(text[0]|caseBit)*67 + int32(text[1]|caseBit)) & (openingKeys - 1)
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
