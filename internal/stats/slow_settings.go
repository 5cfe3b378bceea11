package stats

import (
	"cmp"
	"maps"
	"slices"
)

const (
	mostColumns = 12 // dimensions that are tried for one family
	mostTried   = 20 // groups that are examined closely
	// mostShare keeps what a job usually does from being called slow beside a
	// few quick exceptions.
	mostShare = 0.8
)

// column is one dimension's value for each timing, as a number.
type column struct {
	name   string
	values []string
	codes  []int32 // -1 where it is not known
}

// columnsOf returns the dimensions that vary, those with the fewest values first.
func columnsOf(timings []timing) []*column {
	names := map[string]bool{}
	for _, t := range timings {
		for _, s := range t.settings {
			names[s.name] = true
		}
	}
	var columns []*column
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if c := newColumn(name, timings); len(c.values) > 1 && len(c.values) < len(timings) {
			columns = append(columns, c)
		}
	}
	slices.SortStableFunc(columns, func(a, b *column) int { return cmp.Compare(len(a.values), len(b.values)) })
	return columns[:min(len(columns), mostColumns)]
}

func newColumn(name string, timings []timing) *column {
	c := &column{name: name, codes: make([]int32, len(timings))}
	codes := map[string]int32{}
	for i, t := range timings {
		value, known := t.setting(name)
		code, seen := codes[value]
		switch {
		case !known:
			code = -1
		case !seen:
			code, c.values = int32(len(c.values)), append(c.values, value)
			codes[value] = code
		}
		c.codes[i] = code
	}
	// A table leaves a variable blank where it was not set.
	if len(c.values) == 1 && slices.Contains(c.codes, -1) {
		c.values = append(c.values, "")
		for i, code := range c.codes {
			c.codes[i] = max(code, -code)
		}
	}
	return c
}

// grouping divides timings by one dimension or by two.
type grouping []*column

// cell numbers a timing's group, or returns -1 if that is not known.
func (g grouping) cell(i int) int {
	cell := 0
	for _, c := range g {
		if c.codes[i] < 0 {
			return -1
		}
		cell = cell*len(c.values) + int(c.codes[i])
	}
	return cell
}

// group is the timings that have the settings of the one at member.
type group struct {
	grouping
	member    int
	allowance float64
	logP      float64 // a first look, which takes all executions for independent
}

// slowSettings returns the group that stands out most as slow, or nil.
func slowSettings(timings []timing, allowance float64) *split {
	if len(timings) < 4 || timings[0].took-timings[len(timings)-1].took < leastGap {
		return nil
	}
	columns := columnsOf(timings)
	var groups []group
	sizes := map[int]int{}
	for i, a := range columns {
		groups = append(groups, grouping{a}.promising(timings, allowance/2/float64(len(columns)), sizes)...)
		for _, b := range columns[:i] {
			pairs := len(columns) * (len(columns) - 1) / 2
			groups = append(groups, grouping{a, b}.promising(timings, allowance/2/float64(pairs), sizes)...)
		}
	}
	groups = slices.DeleteFunc(groups, func(g group) bool { return g.unset() })
	slices.SortStableFunc(groups, func(a, b group) int {
		return cmp.Or(cmp.Compare(a.logP, b.logP), cmp.Compare(len(a.grouping), len(b.grouping)))
	})
	for _, g := range groups[:min(len(groups), mostTried)] {
		s := g.split(timings)
		if s.rivals = sizes[len(s.slow)]; s.weigh(g.allowance) && g.needsEach(timings, s) {
			return s
		}
	}
	return nil
}

// promising returns, in two passes over the timings, the groups that could be
// slow. It counts all its groups in sizes.
func (g grouping) promising(timings []timing, allowance float64, sizes map[int]int) []group {
	cells := 1
	for _, c := range g {
		cells *= len(c.values)
	}
	if cells > 4*len(timings) {
		return nil
	}
	type tally struct{ size, seen, top, middle int }
	tallies := make([]tally, cells)
	known := make([]int32, 0, len(timings))
	for i := range timings {
		if cell := g.cell(i); cell >= 0 {
			tallies[cell].size++
			known = append(known, int32(i))
		}
	}
	for rank, i := range known {
		t := &tallies[g.cell(int(i))]
		if rank < t.size {
			t.top++
		}
		if t.seen == (t.size-1)/2 {
			t.middle = int(i)
		}
		t.seen++
	}
	var groups []group
	for _, t := range tallies {
		sizes[t.size]++
		others := len(known) - t.size
		if t.top < 2 || others < 2 || float64(t.size) > mostShare*float64(len(known)) {
			continue
		}
		// The others' median is no less than if they were the quickest of all.
		if float64(timings[t.middle].took) < leastFactor*float64(timings[known[t.size+others/2]].took) {
			continue
		}
		logP := contrast{Share{t.top, t.size}, Share{t.size - t.top, others}}.logP()
		groups = append(groups, group{g, t.middle, allowance * float64(t.size) / float64(len(known)), logP})
	}
	return groups
}

// unset reports whether the group is defined by a dimension having no value.
func (g group) unset() bool {
	return slices.ContainsFunc(g.grouping, func(c *column) bool { return c.values[c.codes[g.member]] == "" })
}

func (g group) split(timings []timing) *split {
	s := &split{}
	for _, c := range g.grouping {
		s.settings = append(s.settings, setting{c.name, c.values[c.codes[g.member]]})
	}
	own := g.cell(g.member)
	for i, t := range timings {
		if cell := g.cell(i); cell == own {
			s.slow = append(s.slow, t)
		} else if cell >= 0 {
			s.usual = append(s.usual, t)
		}
	}
	return s
}

// needsEach reports whether, of two settings, neither is as slow without the other.
func (g group) needsEach(timings []timing, s *split) bool {
	if len(g.grouping) == 1 {
		return true
	}
	own := g.cell(g.member)
	for _, c := range g.grouping {
		var alone []timing
		for i, t := range timings {
			if cell := g.cell(i); cell >= 0 && cell != own && c.codes[i] == c.codes[g.member] {
				alone = append(alone, t)
			}
		}
		if len(alone) == 0 || median(s.slow) < 2*median(alone) {
			return false
		}
	}
	return true
}
