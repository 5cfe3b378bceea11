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
		if hasAVX2 {
			at = skipAVX2(&x.filter, text, at)
		} else {
			at = x.skip(text, at)
		}
		var gram uint32
		switch rest := len(text) - at; {
		case rest < minLiteral:
			return
		case rest == minLiteral:
			gram = uint32(binary.LittleEndian.Uint16(text[at:])) | uint32(text[at+2])<<16 | x.fold
		default:
			gram = binary.LittleEndian.Uint32(text[at:at+4]) | x.fold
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
