package match

import (
	"encoding/binary"
	"slices"
)

// scan appends the branches whose literals the line holds to dst[start:]. It probes from a place on.
func (x *index) scan(dst []int, start int, line []byte, from int) []int {
	limit := 6
	for at := x.probe(line, from); at < len(line); at = x.probe(line, at+2) {
		gram := x.gramOf(line, at)
		for next := *x.bucket(gram); next != 0; next = x.entries[next-1].next {
			e := &x.entries[next-1]
			if e.gram != gram || !x.stands(e, line, at) || !x.literals[e.literal].isApart(line, at-int(e.offset)) {
				continue
			}
			dst = append(dst, x.literals[e.literal].branches...)
			if len(dst)-start > limit { // a line may repeat a literal many times
				dst = distinct(dst, start)
				limit += len(dst) - start
			}
		}
	}
	return dst
}

// distinct sorts dst[start:], and drops its repeats.
func distinct(dst []int, start int) []int {
	if len(dst)-start < 2 {
		return dst
	}
	slices.Sort(dst[start:])
	return dst[:start+len(slices.Compact(dst[start:]))]
}

// first returns where the first literal that it meets in a text begins, and the place of its gram.
func (x *index) first(text []byte) (start, at int, found bool) {
	for at := x.probe(text, 0); at < len(text); at = x.probe(text, at+2) {
		gram := x.gramOf(text, at)
		for next := *x.bucket(gram); next != 0; next = x.entries[next-1].next {
			if e := &x.entries[next-1]; e.gram == gram && x.stands(e, text, at) {
				return at - int(e.offset), at, true
			}
		}
	}
	return 0, 0, false
}

// probe goes on by even distances to a gram that may be filed, or else returns the text's length.
func (x *index) probe(text []byte, at int) int {
	for ; len(x.entries) > 0; at += 2 {
		if hasAVX2 {
			at = skipAVX2(&x.filter, text, at)
		} else {
			at = x.skip(text, at)
		}
		if at+minLiteral > len(text) {
			break
		}
		if x.mayHold(x.gramOf(text, at)) {
			return at
		}
	}
	return len(text)
}

// gramOf reads as if a zero followed the text.
func (x *index) gramOf(text []byte, at int) uint32 {
	if text = text[at:]; len(text) > minLiteral {
		return binary.LittleEndian.Uint32(text) | x.fold
	}
	return uint32(binary.LittleEndian.Uint16(text)) | uint32(text[2])<<16 | x.fold
}

// stands reports whether an entry's literal is in the text, with its gram at a place.
func (x *index) stands(e *entry, text []byte, at int) bool {
	start := at - int(e.offset)
	last := start + int(e.last)
	return uint(start) < uint(len(text)) && uint(last) < uint(len(text)) && text[start]|caseBit == e.ends[0] && text[last]|caseBit == e.ends[1] &&
		x.literals[e.literal].at(text, start)
}
