package match

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	block = 16 // bytes whose grams are probed at once
	// reach is how many bytes those grams cover.
	reach = block + 2
)

// scan appends the branches whose literals the line holds, unless dst[start:] has them.
func (x *index) scan(dst []int, start int, line []byte) []int {
	x.find(line, func(branch, _ int) bool {
		if !slices.Contains(dst[start:], branch) {
			dst = append(dst, branch)
		}
		return true
	})
	return dst
}

// find reports the literals in a text, by their branch and where they begin, while found wants more.
func (x *index) find(text []byte, found func(branch, at int) bool) {
	probed := text
	if len(text) < minLiteral {
		return
	} else if len(text) < reach {
		var padded [reach]byte
		copy(padded[:], text)
		probed = padded[:]
	}
	last := len(probed) - reach
	for at := x.skip(probed, 0); at <= last; at = x.skip(probed, at+block) {
		b := (*[reach]byte)(probed[at:])
		for hits := x.hits(b); hits != 0; hits &= hits - 1 {
			i := 2 * (bits.TrailingZeros8(hits) & 7)
			gram := binary.LittleEndian.Uint32(b[i:]) | x.fold
			if !x.mayHold(gram) {
				continue
			}
			for next := *x.bucket(gram); next != 0; {
				e := &x.entries[next-1]
				if start := at + i - int(e.offset); e.gram == gram && e.at(text, start) && !found(int(e.branch), start) {
					return
				}
				next = e.next
			}
		}
		if at == last {
			return
		}
	}
}

// hits has a bit for each gram of a block that may be filed.
func (x *index) hits(b *[reach]byte) uint8 {
	filter, fold, shift := x.filter, x.fold, x.shift
	probe := func(i int) uint8 {
		tags := uint(filter[slot(binary.LittleEndian.Uint32(b[2*i:])|fold, shift)])
		return uint8((tags + 0xff) >> 8 << i)
	}
	return probe(0) | probe(1) | probe(2) | probe(3) | probe(4) | probe(5) | probe(6) | probe(7)
}

// skip returns the first block from at on in which a gram may be filed, or
// else the text's length. The last block overlaps the one before it, and ends with the text.
func (x *index) skip(text []byte, at int) int {
	filter, shift, fold, last := x.filter, x.shift, uint64(x.fold)*(1<<32+1), len(text)-reach
	probe := func(bytes []byte) uint8 {
		grams := binary.LittleEndian.Uint64(bytes) | fold
		return filter[slot(uint32(grams), shift)] | filter[slot(uint32(grams>>32), shift)]
	}
	for ; at < last; at += block {
		if b := text[at : at+reach : at+reach]; probe(b)|probe(b[2:])|probe(b[8:])|probe(b[10:]) != 0 {
			return at
		}
	}
	if b := (*[reach]byte)(text[last:]); probe(b[:])|probe(b[2:])|probe(b[8:])|probe(b[10:]) != 0 {
		return last
	}
	return len(text)
}
