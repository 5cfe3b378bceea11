package match

import "math/bits"

const (
	minLiteral = 3  // a shorter literal would fill the table
	filterBits = 17 // at most

	caseBits32 = 0x20202020
	caseBits64 = 0x2020202020202020
	highBits64 = 0x8080808080808080
)

// index finds literals by their 4-grams. Each literal is filed under two
// neighbouring grams, so probing every second byte of a line meets one of them.
type index struct {
	filter  []uint64 // a bit for each slot, clear where no gram hashes
	buckets []int32  // 1 + the position of a chain's first entry
	entries []entry
}

type entry struct {
	gram   uint32
	next   int32
	offset int32 // of the gram within the literal
	branch int32
	literal
}

func slot(gram uint32) uint { return uint(gram * 0x9e3779b1 >> (32 - filterBits)) }

// bit is odd if the filter may hold the gram.
func bit(filter []uint64, mask uint, gram uint32) uint64 {
	at := slot(gram)
	return filter[at>>6&mask] >> (at & 63)
}

func (x *index) mayHold(gram uint32) bool { return bit(x.filter, uint(len(x.filter)-1), gram)&1 != 0 }

// uses counts the entries that share a gram's bucket, up to a few.
func (x *index) uses(gram uint32) (n int) {
	if x.mayHold(gram) {
		for next := *x.bucket(gram); next != 0 && n < 30; next = x.entries[next-1].next {
			n++
		}
	}
	return n
}

func (x *index) bucket(gram uint32) *int32 { return &x.buckets[slot(gram)&uint(len(x.buckets)-1)] }

func gramAt(text string, i int) uint32 {
	return uint32(text[i]) | uint32(text[i+1])<<8 | uint32(text[i+2])<<16 | uint32(text[i+3])<<24 | caseBits32
}

// newIndex sizes the tables, so that those of a few literals stay in the nearest cache.
func newIndex(literals int) index {
	size := 1 << min(bits.Len(uint(literals))+10, filterBits)
	return index{filter: make([]uint64, size/64), buckets: make([]int32, size/32), entries: make([]entry, 0, 2*literals)}
}

func (x *index) add(branch int, l literal) {
	if len(l.text) > 4 {
		i := x.rarest(l.text)
		x.file(branch, l, gramAt(l.text, i), i)
		x.file(branch, l, gramAt(l.text, i+1), i+1)
		return
	}
	// A short literal is filed with every byte that may stand beside it.
	if len(l.text) == 4 {
		x.file(branch, l, gramAt(l.text, 0), 0)
	}
	head := gramAt(l.text+" ", 0) & 0xffffff
	for c := range uint32(256) {
		if c&caseBit == 0 {
			continue
		}
		x.file(branch, l, head<<8|c, -1)
		if len(l.text) == 3 {
			x.file(branch, l, head|c<<24, 0)
		}
	}
}

func (x *index) file(branch int, l literal, gram uint32, offset int) {
	head := x.bucket(gram)
	x.entries = append(x.entries, entry{gram, *head, int32(offset), int32(branch), l})
	*head = int32(len(x.entries))
	x.filter[slot(gram)>>6&uint(len(x.filter)-1)] |= 1 << (slot(gram) & 63)
}

// rarest returns the offset of the two neighbouring grams that are least likely
// in a log, and least used by other literals.
func (x *index) rarest(text string) int {
	best, least, previous := 0, 1<<62, 0
	for i := 0; i+4 <= len(text); i++ {
		gram := gramAt(text, i)
		cost := commonness(gram) * (1 + x.uses(gram))
		if i > 0 && previous+cost < least {
			best, least = i-1, previous+cost
		}
		previous = cost
	}
	return best
}

func weight(b byte) int {
	switch b {
	case 'e', 't', 'o', 'a', 'i', 'n', 's', 'r':
		return 6
	case ' ', 'l', 'c', 'd', 'p', '.', '/', '-', '=', '0':
		return 4
	}
	return 2
}
