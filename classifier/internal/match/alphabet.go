package match

import (
	"math/bits"
	"regexp/syntax"
	"unicode/utf8"
)

// asciiSet has a bit for each ASCII character.
type asciiSet [2]uint64

func (s *asciiSet) add(r rune)      { s[r>>6&1] |= 1 << (r & 63) }
func (s *asciiSet) has(r rune) bool { return s[r>>6&1]>>(r&63)&1 != 0 }

func (s asciiSet) and(t asciiSet) asciiSet     { return asciiSet{s[0] & t[0], s[1] & t[1]} }
func (s asciiSet) without(t asciiSet) asciiSet { return asciiSet{s[0] &^ t[0], s[1] &^ t[1]} }

// below returns the characters before r.
func below(r rune) asciiSet { return asciiSet{1<<uint(r) - 1, 1<<uint(max(r-64, 0)) - 1} }

// consumed returns the ASCII characters that an instruction takes.
func consumed(inst *syntax.Inst) (s asciiSet) {
	switch {
	case !isConsuming(inst):
	case len(inst.Rune) == 1 && inst.Rune[0] < utf8.RuneSelf:
		r := inst.Rune[0]
		if s.add(r); syntax.Flags(inst.Arg)&syntax.FoldCase != 0 && lower(byte(r))-'a' < 26 {
			s.add(r ^ caseBit)
		}
	case len(inst.Rune) == 1: // it may fold to a letter
		for r := range rune(utf8.RuneSelf) {
			if inst.MatchRune(r) {
				s.add(r)
			}
		}
	default:
		for i := 0; i < len(inst.Rune); i += 2 {
			from, to := below(inst.Rune[i]), below(inst.Rune[i+1]+1)
			s = asciiSet{s[0] | to[0]&^from[0], s[1] | to[1]&^from[1]}
		}
	}
	return s
}

func isConsuming(inst *syntax.Inst) bool {
	return inst.Op == syntax.InstRune || inst.Op == syntax.InstRune1 || inst.Op == syntax.InstRuneAny || inst.Op == syntax.InstRuneAnyNotNL
}

// Anchors tell the characters of words and the line feed from others.
var (
	allASCII       = asciiSet{^uint64(0), ^uint64(0)}
	wordCharacters = asciiSet{0x03ff000000000000, 0x07fffffe87fffffe}
	lineFeed       = asciiSet{1 << '\n', 0}
)

// ofKind returns the characters that anchors can't tell from r.
func ofKind(r rune) asciiSet {
	switch kindOf(r) {
	case '\n':
		return lineFeed
	case 'a':
		return wordCharacters
	}
	return allASCII.without(wordCharacters).without(lineFeed)
}

// classify returns the groups of characters that no set and no anchor tells apart.
func classify(sets []asciiSet) []asciiSet {
	groups := append(make([]asciiSet, 0, 48), ofKind('\n'), ofKind('a'), ofKind(' '))
	var alone asciiSet // characters that are known to be a group each
	for _, s := range sets {
		if s = s.without(alone); bits.OnesCount64(s[0])+bits.OnesCount64(s[1]) == 1 {
			alone = asciiSet{alone[0] | s[0], alone[1] | s[1]}
		}
		for i := 0; i < len(groups) && s != (asciiSet{}); i++ {
			g := groups[i]
			if in := g.and(s); in != g && in != (asciiSet{}) {
				groups[i], groups = in, append(groups, g.without(s))
			}
			s = s.without(g)
		}
	}
	return groups
}

// columns numbers the classes from 1. Other bytes get the number after the last.
func columns(classes []asciiSet) (column [256]uint8) {
	for b := utf8.RuneSelf; b < len(column); b++ {
		column[b] = uint8(len(classes) + 1)
	}
	for i, class := range classes {
		for half, members := range class {
			for ; members != 0; members &= members - 1 {
				column[64*half+bits.TrailingZeros64(members)] = uint8(i + 1)
			}
		}
	}
	return column
}
