package match

import (
	"encoding/binary"
	"slices"
)

// Set tries many patterns on a line at once. It is safe for concurrent use.
type Set struct {
	patterns []*Pattern
	branches []member // of all the patterns, in order
	// A branch is found by how a line opens, or else through the index, or else tried on every line.
	index
	byOpening [openingKeys][]int
	always    []int
}

type member struct {
	*branch
	pattern int
	met     int // how many of its needs the index has checked
}

// NewSet indexes the patterns. It compiles none of them.
func NewSet(patterns []*Pattern) *Set {
	s, literals := &Set{patterns: patterns}, 0
	for position, p := range patterns {
		for i := range p.branches {
			if s.branches = append(s.branches, member{branch: &p.branches[i], pattern: position}); p.branches[i].indexed {
				literals += len(p.branches[i].needs[0])
			}
		}
	}
	s.index = newIndex(literals)
	for id := range s.branches {
		s.place(id)
	}
	return s
}

func (s *Set) place(id int) {
	const crowded = 16
	b := &s.branches[id]
	if keys := b.anchor.openings(); keys != nil && (!b.indexed || len(s.byOpening[keys[0]]) < crowded) {
		for _, key := range keys {
			s.byOpening[key] = append(s.byOpening[key], id)
		}
		return
	}
	if !b.indexed {
		s.always = append(s.always, id)
		return
	}
	b.met = 1
	for _, l := range b.needs[0] {
		s.add(id, l)
	}
}

// Match appends to dst the positions, as they were given and in rising order,
// of the patterns that match the line. It allocates only to grow dst.
func (s *Set) Match(line []byte, dst []int) []int { return s.MatchIf(line, dst, nil) }

// MatchIf is Match for the wanted patterns alone; nil wants all.
func (s *Set) MatchIf(line []byte, dst []int, wanted func(position int) bool) []int {
	start := len(dst)
	dst, ascii := s.candidates(dst, line)
	if ascii && len(dst) == start {
		return dst
	}
	found := dst[start:]
	dst = dst[:start]
	if !ascii && hasOddFold(line) {
		for position, p := range s.patterns {
			if (wanted == nil || wanted(position)) && p.Regexp().Match(line) {
				dst = append(dst, position)
			}
		}
		return dst
	}
	slices.Sort(found)
	for _, id := range found {
		b := &s.branches[id]
		if (len(dst) == start || dst[len(dst)-1] != b.pattern) && (wanted == nil || wanted(b.pattern)) && b.match(line, b.met) {
			dst = append(dst, b.pattern)
		}
	}
	return dst
}

// candidates appends the branches that may match.
func (s *Set) candidates(dst []int, line []byte) (_ []int, ascii bool) {
	start := len(dst)
	var all uint64
	for i := 0; i+minLiteral <= len(line); i += 8 {
		var a, b, read uint64
		i, a, b, read = s.skip(line, i)
		if all |= read; i+minLiteral > len(line) {
			break
		}
		for k, gram := range [4]uint32{uint32(a), uint32(b), uint32(a >> 32), uint32(b >> 32)} {
			if s.mayHold(gram) {
				dst = s.verify(dst, start, line, i+2*k, gram)
			}
		}
	}
	if at := indentation(line); at+2 <= len(line) {
		for _, id := range s.byOpening[opening(line[at:])] {
			if s.branches[id].anchor.allowsAt(line, at) {
				dst = append(dst, id)
			}
		}
	}
	return append(dst, s.always...), all&highBits64 == 0 && len(line) >= minLiteral
}

// skip passes over the blocks of eight bytes in which no gram may be filed. It
// returns the next one's position, its grams two by two, and the union of all that it read.
func (s *Set) skip(line []byte, i int) (next int, a, b, read uint64) {
	filter := s.filter
	mask := uint(len(filter) - 1)
	_ = filter[mask]
	for ; i+10 <= len(line); i += 8 {
		window := line[i : i+10 : i+10]
		a, b = binary.LittleEndian.Uint64(window), binary.LittleEndian.Uint64(window[2:])
		read |= b | a
		a, b = a|caseBits64, b|caseBits64
		if (bit(filter, mask, uint32(a))|bit(filter, mask, uint32(b))|bit(filter, mask, uint32(a>>32))|bit(filter, mask, uint32(b>>32)))&1 != 0 {
			return i, a, b, read
		}
	}
	a, b = lastBlock(line, i)
	read |= a | b
	a, b = a|caseBits64, b|caseBits64
	if (bit(filter, mask, uint32(a))|bit(filter, mask, uint32(b))|bit(filter, mask, uint32(a>>32))|bit(filter, mask, uint32(b>>32)))&1 != 0 {
		return i, a, b, read
	}
	return len(line), 0, 0, read
}

// lastBlock reads the fewer than ten bytes from i on, and from two further, as if zeros followed.
func lastBlock(line []byte, i int) (a, b uint64) {
	if len(line) < 9 {
		var padded [10]byte
		copy(padded[:], line[i:])
		return binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint64(padded[2:])
	}
	from := min(i, len(line)-8)
	return binary.LittleEndian.Uint64(line[from:]) >> (8 * uint(i-from)), binary.LittleEndian.Uint64(line[len(line)-8:]) >> (8 * uint(i+10-len(line)))
}

func (s *Set) verify(dst []int, start int, line []byte, at int, gram uint32) []int {
	for next := *s.bucket(gram); next != 0; {
		e := &s.entries[next-1]
		if e.gram == gram && e.at(line, at-int(e.offset)) && !slices.Contains(dst[start:], int(e.branch)) {
			dst = append(dst, int(e.branch))
		}
		next = e.next
	}
	return dst
}
