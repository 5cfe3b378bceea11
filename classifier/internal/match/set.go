package match

// Set tries many patterns on a line at once. It is safe for concurrent use.
type Set struct {
	patterns []*Pattern
	branches []member // of all the patterns, in order
	// A branch is found by how a line opens, or else through the index, or else tried on every line.
	index
	openings   openings
	always     []int
	foldsOddly bool
}

type member struct {
	*branch
	pattern int
	met     int // how many of its needs the index has checked
}

// NewSet indexes the patterns. It compiles none of them.
func NewSet(patterns []*Pattern) *Set {
	s := &Set{patterns: patterns}
	for position, p := range patterns {
		s.foldsOddly = s.foldsOddly || p.foldsOddly
		for i := range p.branches {
			s.branches = append(s.branches, member{branch: &p.branches[i], pattern: position})
		}
	}
	needs := needed{places: make(map[literal]int, len(s.branches))}
	for id := range s.branches {
		switch b := &s.branches[id]; {
		case s.fileByOpening(id):
		case !b.indexed:
			s.always = append(s.always, id)
		default:
			b.met = 1
			for _, l := range b.needs[0] {
				needs.add(l, id)
			}
		}
	}
	s.index = newIndex(needs.literals)
	return s
}

func (s *Set) fileByOpening(id int) bool {
	b := &s.branches[id]
	openers := b.anchor.openers(id)
	if openers == nil || b.indexed && (b.opensCommonly() || s.openings.isCrowded(openers[0])) {
		return false
	}
	for _, o := range openers {
		s.openings.add(o)
	}
	return true
}

// Match appends to dst the positions, as they were given and in rising order,
// of the patterns that match the line. It allocates only to grow dst.
func (s *Set) Match(line []byte, dst []int) []int { return s.MatchIf(line, dst, nil) }

// MatchIf is Match for the wanted patterns alone; nil wants all.
func (s *Set) MatchIf(line []byte, dst []int, wanted func(position int) bool) []int {
	start := len(dst)
	if s.foldsOddly && hasOddFold(line) {
		for position, p := range s.patterns {
			if (wanted == nil || wanted(position)) && p.Regexp().Match(line) {
				dst = append(dst, position)
			}
		}
		return dst
	}
	return s.confirm(s.scan(dst, start, line, 0), start, line, wanted)
}

// confirm adds to the branches in dst[start:] those that the index can't rule
// out, and replaces them all by the patterns of those that match.
func (s *Set) confirm(dst []int, start int, line []byte, wanted func(position int) bool) []int {
	if dst = s.openings.opened(dst, line); s.always != nil {
		dst = append(dst, s.always...)
	}
	found := distinct(dst, start)[start:]
	dst = dst[:start]
	for _, id := range found {
		b := &s.branches[id]
		if (len(dst) == start || dst[len(dst)-1] != b.pattern) && (wanted == nil || wanted(b.pattern)) && b.match(line, b.met) {
			dst = append(dst, b.pattern)
		}
	}
	return dst
}
