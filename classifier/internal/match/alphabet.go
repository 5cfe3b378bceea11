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
			for r := inst.Rune[i]; r <= min(inst.Rune[i+1], utf8.RuneSelf-1); r++ {
				s.add(r)
			}
		}
	}
	return s
}

func isConsuming(inst *syntax.Inst) bool {
	return inst.Op == syntax.InstRune || inst.Op == syntax.InstRune1 || inst.Op == syntax.InstRuneAny || inst.Op == syntax.InstRuneAnyNotNL
}

// anchorSets are the characters that anchors tell from others: those of words, and the line feed.
var anchorSets = []asciiSet{{0x03ff000000000000, 0x07fffffe87fffffe}, {1 << '\n', 0}}

// classify numbers the groups of characters that no set and no anchor tells
// apart. Other bytes, and groups past the limit, get the limit.
func classify(sets []asciiSet, limit uint8) (class [256]uint8) {
	groups := append(make([]asciiSet, 0, utf8.RuneSelf), asciiSet{^uint64(0), ^uint64(0)})
	for _, sets := range [][]asciiSet{anchorSets, sets} {
		for _, s := range sets {
			for i := 0; i < len(groups) && s != (asciiSet{}); i++ {
				g := groups[i]
				if in := (asciiSet{g[0] & s[0], g[1] & s[1]}); in != g && in != (asciiSet{}) {
					groups[i] = in
					groups = append(groups, asciiSet{g[0] &^ s[0], g[1] &^ s[1]})
				}
				s = asciiSet{s[0] &^ g[0], s[1] &^ g[1]}
			}
		}
	}
	for b := range class {
		class[b] = limit
	}
	for number, g := range groups[:min(len(groups), int(limit))] {
		for half, members := range g {
			for ; members != 0; members &= members - 1 {
				class[64*half+bits.TrailingZeros64(members)] = uint8(number)
			}
		}
	}
	return class
}
