package match

import (
	"encoding/binary"
	"slices"
)

const openingKeys = 4096

// openings finds branches by how a line begins, after its indentation.
type openings struct {
	// Positions in lists, by a hash of the first two bytes for short openers and of the first four for others.
	keys  *[openingKeys]uint16
	lists [][]opener // the first is empty
}

// opener is up to eight bytes with which a branch's lines may begin.
type opener struct {
	word, mask uint64
	branch     int
}

func shortKey(word uint64) uint32 { return hash(uint32(uint16(word))|caseBits32) >> 20 }
func longKey(word uint64) uint32  { return hash(uint32(word)|caseBits32) >> 20 }

func (o *openings) listOf(one opener) *uint16 {
	if o.keys == nil {
		o.keys, o.lists = new([openingKeys]uint16), make([][]opener, 1)
	}
	if one.mask>>24 == 0 {
		return &o.keys[shortKey(one.word)]
	}
	return &o.keys[longKey(one.word)]
}

func (o *openings) isCrowded(one opener) bool {
	const most = 32
	list := *o.listOf(one)
	return len(o.lists[list]) >= most
}

func (o *openings) add(one opener) {
	list := o.listOf(one)
	if *list == 0 {
		*list, o.lists = uint16(len(o.lists)), append(o.lists, nil)
	}
	o.lists[*list] = append(o.lists[*list], one)
}

func (o *openings) mayOpen(line []byte) bool {
	return o.keys != nil && o.opens(firstWord(line[indentation(line):]))
}

func (o *openings) opens(word uint64) bool {
	return opens(o.lists[o.keys[shortKey(word)]], word) || opens(o.lists[o.keys[longKey(word)]], word)
}

func opens(list []opener, word uint64) bool {
	for i := range list {
		if word&list[i].mask == list[i].word {
			return true
		}
	}
	return false
}

// opened appends the branches whose lines may begin as this one does.
func (o *openings) opened(dst []int, line []byte) []int {
	if o.keys == nil {
		return dst
	}
	word := firstWord(line[indentation(line):])
	for _, list := range [...]uint16{o.keys[shortKey(word)], o.keys[longKey(word)]} {
		for _, one := range o.lists[list] {
			if word&one.mask == one.word {
				dst = append(dst, one.branch)
			}
		}
	}
	return dst
}

// openers returns nil if the lines that an anchor allows may begin in any way.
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
		if o := (opener{firstWord(text) & mask, mask, branch}); !slices.Contains(openers, o) {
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
