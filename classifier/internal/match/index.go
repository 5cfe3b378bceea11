package match

import "math/bits"

const (
	minLiteral = 3 // a shorter literal would fill the table
	filterBits = 16

	caseBits32 = 0x20202020
)

// index finds literals by their 4-grams. Each literal is filed under two
// neighbouring grams, so probing every second byte of a line meets one of them.
type index struct {
	fold    uint32                  // is set in every gram: caseBits32, or 0 if few literals ignore case
	filter  *[1 << filterBits]uint8 // zero where no gram hashes
	shift   uint8                   // a few literals use only the filter's start, which then stays in the nearest cache
	buckets []int32                 // 1 + the position of a chain's first entry
	entries []entry
}

type entry struct {
	gram   uint32
	next   int32
	offset int32 // of the gram within the literal
	branch int32
	literal
}

func hash(gram uint32) uint32 { return gram * 0x9e3779b1 }

// slot keeps the best bits of a gram's hash, all but shift of them.
func slot(gram uint32, shift uint8) uint16 { return uint16(hash(gram) >> (shift & 31)) }

// tag is the bit that a gram sets in its slot. It spares most chance hits the buckets.
func tag(gram uint32) uint8 { return 1 << (gram * 0x85ebca6b >> 29) }

func (x *index) mayHold(gram uint32) bool { return x.filter[slot(gram, x.shift)]&tag(gram) != 0 }

// uses counts the entries that share a gram's bucket, up to a few.
func (x *index) uses(gram uint32) (n int) {
	if x.mayHold(gram) {
		for next := *x.bucket(gram); next != 0 && n < 30; next = x.entries[next-1].next {
			n++
		}
	}
	return n
}

func (x *index) bucket(gram uint32) *int32 { return &x.buckets[int(hash(gram)>>16)&(len(x.buckets)-1)] }

func gramAt(text string, i int) uint32 {
	return uint32(text[i]) | uint32(text[i+1])<<8 | uint32(text[i+2])<<16 | uint32(text[i+3])<<24
}

// newIndex makes room for the literals.
func newIndex(literals []literal) index {
	grams, folded := 0, 0
	for _, l := range literals {
		if grams += 2; len(l.text) <= 4 {
			grams += 128
		}
		if l.fold {
			folded++
		}
	}
	x := index{filter: new([1 << filterBits]uint8), buckets: make([]int32, 1<<min(bits.Len(uint(grams))+2, filterBits)), entries: make([]entry, 0, grams)}
	x.shift = uint8(32 - min(max(bits.Len(uint(grams))+5, 11), filterBits))
	if folded > len(literals)/16 {
		x.fold = caseBits32
	}
	return x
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
		if c|x.fold&caseBit != c {
			continue
		}
		x.file(branch, l, head<<8|c, -1)
		if len(l.text) == 3 {
			x.file(branch, l, head|c<<24, 0)
		}
	}
}

func (x *index) file(branch int, l literal, gram uint32, offset int) {
	var letters uint32 // the case bits that may vary, which the index doesn't set by itself
	for shift := 0; l.fold && x.fold == 0 && shift < 32; shift += 8 {
		if lower(byte(gram>>shift))-'a' < 26 {
			letters |= caseBit << shift
		}
	}
	for cases := letters; ; cases = (cases - 1) & letters {
		spelled := gram&^letters | cases | x.fold
		head := x.bucket(spelled)
		x.entries = append(x.entries, entry{spelled, *head, int32(offset), int32(branch), l})
		*head = int32(len(x.entries))
		x.filter[slot(spelled, x.shift)] |= tag(spelled)
		if cases == 0 {
			return
		}
	}
}

// rarest returns the offset of the two neighbouring grams that are least likely
// in a log, and least used by other literals.
func (x *index) rarest(text string) int {
	best, least, previous := 0, 1<<62, 0
	for i := 0; i+4 <= len(text); i++ {
		gram := gramAt(text, i) | x.fold
		cost := commonness(gram) * (16 + x.uses(gram))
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
