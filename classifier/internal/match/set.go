package match

import (
	"encoding/binary"
	"slices"
)

// Set tries many patterns on a line at once. It is safe for concurrent use.
type Set struct {
	patterns  []*Pattern
	branches  []member // of all the patterns, in order
	unindexed []int
	index
}

type member struct {
	*branch
	pattern int
}

// NewSet indexes the patterns. It compiles none of them.
func NewSet(patterns []*Pattern) *Set {
	s := &Set{patterns: patterns}
	builder := newBuilder()
	for position, p := range patterns {
		for i := range p.branches {
			b, id := &p.branches[i], len(s.branches)
			if s.branches = append(s.branches, member{b, position}); !b.indexed {
				s.unindexed = append(s.unindexed, id)
				continue
			}
			for _, l := range b.needs[0] {
				builder.add(id, l)
			}
		}
	}
	s.index = builder.index()
	return s
}

// Match appends to dst the positions, as they were given and in rising order,
// of the patterns that match the line. It allocates only to grow dst.
func (s *Set) Match(line []byte, dst []int) []int {
	start := len(dst)
	dst, ascii := s.candidates(dst, line)
	found := dst[start:]
	dst = dst[:start]
	if !ascii && hasOddFold(line) {
		for position, p := range s.patterns {
			if p.Regexp().Match(line) {
				dst = append(dst, position)
			}
		}
		return dst
	}
	slices.Sort(found)
	for _, id := range found {
		if b := s.branches[id]; (len(dst) == start || dst[len(dst)-1] != b.pattern) && b.confirm(line) {
			dst = append(dst, b.pattern)
		}
	}
	return dst
}

// candidates appends the branches that may match.
func (s *Set) candidates(dst []int, line []byte) (_ []int, ascii bool) {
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
	return append(dst, s.unindexed...), all&highBits64 == 0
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
		if e.gram == gram && e.at(line, at-int(e.offset)) && !slices.Contains(dst[start:], int(e.branch)) {
			dst = append(dst, int(e.branch))
		}
		next = e.next
	}
	return dst
}
