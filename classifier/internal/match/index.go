package match

const (
	minLiteral = 3 // a shorter literal would fill the table
	filterBits = 17
	bucketBits = 13

	caseBits32 = 0x20202020
	caseBits64 = 0x2020202020202020
	highBits64 = 0x8080808080808080
)

// index finds literals by their 4-grams. Each literal is filed under two
// neighbouring grams, so probing every second byte of a line meets one of them.
type index struct {
	filter  *[1 << filterBits]uint8 // zero where no gram hashes
	buckets *[1 << bucketBits]int32 // 1 + the position of a chain's first entry
	entries []entry
}

type entry struct {
	gram   uint32
	next   int32
	offset int32 // of the gram within the literal
	branch int32
	literal
}

func hash(gram uint32) uint32   { return gram * 0x9e3779b1 }
func slot(gram uint32) uint32   { return hash(gram) >> (32 - filterBits) }
func bucket(gram uint32) uint32 { return hash(gram) >> (32 - bucketBits) }

func gramAt(text string, i int) uint32 {
	return uint32(text[i]) | uint32(text[i+1])<<8 | uint32(text[i+2])<<16 | uint32(text[i+3])<<24 | caseBits32
}

type builder struct{ x index }

func newBuilder() *builder {
	return &builder{index{filter: new([1 << filterBits]uint8), buckets: new([1 << bucketBits]int32)}}
}

func (b *builder) index() index { return b.x }

func (b *builder) add(branch int, l literal) {
	if len(l.text) > 4 {
		i := b.rarest(l.text)
		b.file(branch, l, gramAt(l.text, i), i)
		b.file(branch, l, gramAt(l.text, i+1), i+1)
		return
	}
	// A short literal is filed with every byte that may stand beside it.
	if len(l.text) == 4 {
		b.file(branch, l, gramAt(l.text, 0), 0)
	}
	head := gramAt(l.text+" ", 0) & 0xffffff
	for c := range uint32(256) {
		if c&caseBit == 0 {
			continue
		}
		b.file(branch, l, head<<8|c, -1)
		if len(l.text) == 3 {
			b.file(branch, l, head|c<<24, 0)
		}
	}
}

func (b *builder) file(branch int, l literal, gram uint32, offset int) {
	x := &b.x
	head := &x.buckets[bucket(gram)]
	x.entries = append(x.entries, entry{gram, *head, int32(offset), int32(branch), l})
	*head = int32(len(x.entries))
	if count := &x.filter[slot(gram)]; *count < 255 {
		*count++
	}
}

// rarest returns the offset of the two neighbouring grams that are least likely
// in a log, and least used by other literals.
func (b *builder) rarest(text string) int {
	best, least, previous := 0, 1<<62, 0
	for i := 0; i+4 <= len(text); i++ {
		gram := gramAt(text, i)
		cost := commonness(gram) * (1 + int(b.x.filter[slot(gram)]))
		if i > 0 && previous+cost < least {
			best, least = i-1, previous+cost
		}
		previous = cost
	}
	return best
}

func commonness(gram uint32) int {
	n := 1
	for range 4 {
		n *= weight(byte(gram))
		gram >>= 8
	}
	return n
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
