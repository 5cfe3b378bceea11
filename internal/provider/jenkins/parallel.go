package jenkins

import (
	"slices"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// parallel is one parallel step. Its branches' lines are interleaved, and but
// for old versions of Jenkins nothing says whose line is whose.
type parallel struct {
	depth    int
	branches []*stage
	inner    []*stage // stages inside some branch
	entered  []*stage // branches whose stage has begun, in that order
	placed   []*stage // branches that got a node of their own
	guessed  []*stage // those of them for which there was a choice
	doubtful bool     // nodes may not have come in the order in which they were asked for
}

func (p *parallel) branch(name string) *stage {
	if i := slices.IndexFunc(p.branches, func(s *stage) bool { return s.name == name }); i >= 0 {
		return p.branches[i]
	}
	return nil
}

func (p *parallel) unplaced(branches []*stage) []*stage {
	return slices.DeleteFunc(slices.Clone(branches), func(s *stage) bool {
		return s.result == ci.Skipped || slices.Contains(p.placed, s)
	})
}

// place gives a node to the branch that printed it, or else to the one that has waited longest.
func (p *parallel) place(node string, printer *stage) {
	candidates := []*stage{printer}
	if printer == nil {
		if candidates = p.unplaced(p.entered); len(candidates) == 0 {
			candidates = p.unplaced(p.branches)
		}
	}
	if len(candidates) == 0 {
		p.doubtful = true
		return
	}
	candidates[0].node, p.placed = node, append(p.placed, candidates[0])
	if len(candidates) > 1 {
		p.guessed = append(p.guessed, candidates[0])
	}
}

// end forgets the guesses unless each branch took one node, with no queue for
// it: an unknown node is better than a healthy one blamed.
func (p *parallel) end() {
	if len(p.placed) == 0 {
		return
	}
	for _, s := range p.inner {
		s.node = ""
	}
	if len(p.guessed) > 0 && (p.doubtful || len(p.unplaced(p.branches)) > 0) {
		for _, s := range p.branches {
			s.node = ""
		}
	}
}

// narrow lets failed stages stand for the branches that they made fail.
func (p *parallel) narrow() {
	notRed := func(s *stage) bool { return !s.red() }
	branches := slices.DeleteFunc(slices.Clone(p.branches), notRed)
	inner := slices.DeleteFunc(slices.Clone(p.inner), notRed)
	if len(inner) < len(branches) {
		return
	}
	for _, branch := range branches {
		branch.result = ci.Skipped
	}
	if len(branches) == 1 {
		for _, s := range inner {
			s.node = branches[0].node
		}
	}
}
