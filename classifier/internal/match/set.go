package match

import (
	"encoding/binary"
	"slices"
)

// Set tries many patterns on a line at once. It is safe for concurrent use.
type Set struct {
	patterns  []*Pattern
	unindexed []int
	index
}

// New parses and indexes RE2 expressions.
func New(exprs []string) (*Set, error) {
	patterns := make([]*Pattern, len(exprs))
	for i, expr := range exprs {
		var err error
		if patterns[i], err = Parse(expr); err != nil {
			return nil, err
		}
	}
	return NewSet(patterns), nil
}

// NewSet indexes the patterns. It compiles none of them.
func NewSet(patterns []*Pattern) *Set {
	s := &Set{patterns: patterns}
	builder := newBuilder()
	for id, p := range patterns {
		if !p.Indexed() {
			s.unindexed = append(s.unindexed, id)
			continue
		}
		for _, l := range p.needs[0] {
			builder.add(id, l)
		}
	}
	s.index = builder.index()
	return s
}

// Match appends to dst the positions, as they were given and in rising order,
// of the patterns that match the line. It allocates only to grow dst.
func (s *Set) Match(line []byte, dst []int) []int {
	start := len(dst)
	dst = s.candidates(dst, line)
	if len(dst) == start {
		return dst
	}
	found := dst[start:]
	slices.Sort(found)
	dst = dst[:start]
	for _, id := range slices.Compact(found) {
		if s.patterns[id].Match(line) {
			dst = append(dst, id)
		}
	}
	return dst
}

// candidates appends the patterns that may match, some perhaps twice.
func (s *Set) candidates(dst []int, line []byte) []int {
	start := len(dst)
	var all uint64
	i := 0
	for filter := s.filter; i+10 <= len(line); i += 8 {
		window := line[i : i+10 : i+10]
		a, b := binary.LittleEndian.Uint64(window), binary.LittleEndian.Uint64(window[2:])
		all |= a
		a, b = a|caseBits64, b|caseBits64
		if filter[slot(uint32(a))]|filter[slot(uint32(b))]|filter[slot(uint32(a>>32))]|filter[slot(uint32(b>>32))] != 0 {
			for at := i; at < i+8; at += 2 {
				dst = s.probe(dst, start, line, at, binary.LittleEndian.Uint32(line[at:]))
			}
		}
	}
	var tail [12]byte
	copy(tail[:], line[i:])
	all |= binary.LittleEndian.Uint64(tail[:]) | uint64(tail[8])
	for at := i; at+minLiteral <= len(line); at += 2 {
		dst = s.probe(dst, start, line, at, binary.LittleEndian.Uint32(tail[at-i:]))
	}
	if all&highBits64 != 0 && hasOddFold(line) {
		for id := range s.patterns {
			dst = append(dst, id)
		}
	}
	return append(dst, s.unindexed...)
}

func (s *Set) probe(dst []int, start int, line []byte, at int, gram uint32) []int {
	if gram |= caseBits32; s.filter[slot(gram)] == 0 {
		return dst
	}
	return s.verify(dst, start, line, at, gram)
}

func (s *Set) verify(dst []int, start int, line []byte, at int, gram uint32) []int {
	for next := s.buckets[bucket(gram)]; next != 0; {
		e := &s.entries[next-1]
		if e.gram == gram && e.at(line, at-int(e.offset)) && !slices.Contains(dst[start:], int(e.pattern)) {
			dst = append(dst, int(e.pattern))
		}
		next = e.next
	}
	return dst
}
