package match

import (
	"encoding/binary"
	"slices"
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
	if len(x.entries) == 0 {
		return
	}
	for at := 0; ; at += 2 {
		if at+blockReach <= len(text) {
			at = x.skipBlocks(text, at)
		}
		var gram uint32
		for f := x.filter; at+4 <= len(text); at += 2 {
			if gram = binary.LittleEndian.Uint32(text[at:at+4]) | f.fold; *f.slot(gram) != 0 {
				break
			}
		}
		if at+minLiteral > len(text) {
			return
		} else if at+minLiteral == len(text) {
			gram = uint32(binary.LittleEndian.Uint16(text[at:])) | uint32(text[at+2])<<16 | x.fold
		}
		if !x.mayHold(gram) {
			continue
		}
		for next := *x.bucket(gram); next != 0; {
			e := &x.entries[next-1]
			if start := at - int(e.offset); e.gram == gram && e.mayStand(text, start) && x.literals[e.literal].at(text, start) && !found(int(e.branch), start) {
				return
			}
			next = e.next
		}
	}
}

// mayStand compares the literal's first and last byte.
func (e *entry) mayStand(text []byte, start int) bool {
	last := start + int(e.last)
	return uint(start) < uint(len(text)) && uint(last) < uint(len(text)) && text[start]|caseBit == e.ends[0] && text[last]|caseBit == e.ends[1]
}
