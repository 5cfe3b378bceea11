// Package known finds the lines that signatures match.
package known

import (
	"github.com/mulligan-ci/mulligan/classifier/internal/match"
	"github.com/mulligan-ci/mulligan/classifier/internal/steps"
)

// Rule is what the search for a cause needs of a signature.
type Rule struct {
	Index    int // its place in the list, which is also its priority
	Patterns []*match.Pattern
	Own      bool // a repository's, not the pack's
	Real     bool
	Machine  bool
}

// Outranks reports whether r wins over other, which may be nil: a repository's
// own rules overrule the pack, and among them real wins.
func (r *Rule) Outranks(other *Rule) bool {
	switch {
	case other == nil:
		return true
	case r.Own != other.Own:
		return r.Own
	case r.Real != other.Real:
		return r.Real
	}
	return r.Index < other.Index
}

// Hit is a line at which all of a rule's patterns have matched, in order.
type Hit struct {
	*Rule
	At int
}

// Book is a fixed set of rules. It is safe for concurrent use.
type Book struct {
	// HasOwn is set if any rule is a repository's.
	HasOwn bool
	// Machines is the book of those rules alone that tell of a failing machine.
	Machines *Book

	set   *match.Set
	parts []part // one for each pattern of the set
}

type part struct {
	rule     *Rule
	position int
}

// NewBook indexes the rules.
func NewBook(rules []Rule) *Book {
	b := newBook(rules, func(*Rule) bool { return true })
	b.Machines = newBook(rules, func(rule *Rule) bool { return rule.Machine })
	return b
}

func newBook(rules []Rule, wanted func(*Rule) bool) *Book {
	b := &Book{}
	var patterns []*match.Pattern
	for i := range rules {
		if !wanted(&rules[i]) {
			continue
		}
		b.HasOwn = b.HasOwn || rules[i].Own
		for position, pattern := range rules[i].Patterns {
			patterns = append(patterns, pattern)
			b.parts = append(b.parts, part{&rules[i], position})
		}
	}
	b.set = match.NewSet(patterns)
	return b
}

// Touch says whether a line matches the last pattern of a rule.
type Touch uint8

// The ways in which a line may touch the rules.
const (
	Untouched Touch = iota
	Whole           // each such rule has no other pattern
	Last            // some need earlier lines too
)

// Touches tries the wanted rules on a line.
func (b *Book) Touches(text string, wanted func(*Rule) bool) (touch Touch) {
	var room [8]int
	for _, id := range b.set.MatchIf(match.Bytes(text), room[:0], b.endsRule(wanted)) {
		if touch = max(touch, Whole); b.parts[id].position > 0 {
			touch = Last
		}
	}
	return touch
}

// TouchesAny reports whether one of a window's lines, from this one on, touches a wanted rule.
func (b *Book) TouchesAny(w *steps.Window, from int, wanted func(*Rule) bool) bool {
	return b.set.AnyIn(w, from, len(w.Lines), b.endsRule(wanted))
}

func (b *Book) endsRule(wanted func(*Rule) bool) func(id int) bool {
	return func(id int) bool {
		p := b.parts[id]
		return p.position == len(p.rule.Patterns)-1 && wanted(p.rule)
	}
}

// Search returns the hits of the wanted rules in lines from to to, both included.
func (b *Book) Search(w *steps.Window, from, to int, wanted func(*Rule) bool) []Hit {
	var (
		hits    []Hit
		room    [8]int
		matched = map[*Rule]int{} // how many of a rule's patterns have been seen
	)
	isDue := func(id int) bool {
		p := b.parts[id]
		return matched[p.rule] == p.position && wanted(p.rule)
	}
	for at, candidate := range b.set.Sift(w, max(from, 0), min(to+1, len(w.Lines))) {
		for _, id := range candidate.Match(room[:0], isDue) {
			if p := b.parts[id]; p.position == len(p.rule.Patterns)-1 {
				hits = append(hits, Hit{p.rule, at})
			} else {
				matched[p.rule]++
			}
		}
	}
	return hits
}
