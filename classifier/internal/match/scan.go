package match

import (
	"encoding/binary"
	"slices"
)

const (
	block = 16 // bytes whose grams are probed at once
	// reach is how many bytes those grams cover.
	reach = block + 2
)

// scan appends the branches whose literals the line holds, unless dst[start:] has them.
func (x *index) scan(dst []int, start int, line []byte) []int {
	if len(line) < minLiteral {
		return dst
	}
	if len(line) < reach {
		var padded [reach]byte
		copy(padded[:], line)
		if x.skip(padded[:], 0) == 0 {
			dst = x.verify(dst, start, line, 0, &padded)
		}
		return dst
	}
	last := len(line) - reach
	for at := x.skip(line, 0); at <= last; at = x.skip(line, at+block) {
		if dst = x.verify(dst, start, line, at, (*[reach]byte)(line[at:])); at == last {
			break
		}
	}
	return dst
}

// skip returns the first block from at on in which a gram may be filed, or
// else the line's length. The last block overlaps the one before it, and ends with the line.
func (x *index) skip(line []byte, at int) int {
	filter, fold, last := x.filter, x.fold, len(line)-reach
	mask := uint(len(filter) - 1)
	_ = filter[mask]
	probe := func(text []byte) uint8 { return filter[slot(binary.LittleEndian.Uint32(text)|fold)&mask] }
	for ; ; at += block {
		at = min(at, last)
		b := (*[reach]byte)(line[at:])
		if probe(b[0:])|probe(b[2:])|probe(b[4:])|probe(b[6:])|probe(b[8:])|probe(b[10:])|probe(b[12:])|probe(b[14:]) != 0 {
			return at
		}
		if at == last {
			return len(line)
		}
	}
}

func (x *index) verify(dst []int, start int, line []byte, at int, b *[reach]byte) []int {
	for i := 0; i < block; i += 2 {
		gram := binary.LittleEndian.Uint32(b[i:]) | x.fold
		if !x.mayHold(gram) {
			continue
		}
		for next := *x.bucket(gram); next != 0; {
			e := &x.entries[next-1]
			if e.gram == gram && e.at(line, at+i-int(e.offset)) && !slices.Contains(dst[start:], int(e.branch)) {
				dst = append(dst, int(e.branch))
			}
			next = e.next
		}
	}
	return dst
}
