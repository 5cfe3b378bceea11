package stats

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

const (
	leastRecurrences = 3   // separate runs; fewer could never pass the test
	mostExplained    = 100 // the commonest failures alone are investigated
	mostCandidates   = 6   // settings that are tried for one failure
	leastCoverage    = 0.8 // of a failure's occurrences, that its settings must cover
	leastRateRatio   = 5   // between its rates with those settings and without
)

// explain finds the settings behind each recurring failure.
func explain(failures []*occurrences, runners []Runner) {
	var recurring []*occurrences
	for _, o := range failures {
		if o.chains >= leastRecurrences && len(recurring) < mostExplained {
			recurring = append(recurring, o)
		}
	}
	for _, o := range recurring {
		q := newInquiry(o)
		if best := q.best(falseFindings / float64(len(recurring))); best != nil && !q.downToRunners(best, runners) {
			o.When, o.With, o.Without, o.Estimate = best.when(), best.with, best.without, best.estimate
		}
	}
}

// inquiry compares a failure's executions with the others of the jobs that it
// struck, and of those jobs' families.
type inquiry struct {
	hits       []*execution
	jobs       []*job
	cohorts    [][]cohort // of each job
	candidates []setting  // each covers most occurrences
	dimensions int        // how many might have been a candidate
}

func newInquiry(o *occurrences) *inquiry {
	q := &inquiry{hits: o.hits}
	families, counts, names := map[*family]bool{}, map[setting]int{}, map[string]bool{}
	for _, e := range o.hits {
		if !families[e.job.family] {
			families[e.job.family], q.jobs = true, append(q.jobs, e.job.family.jobs...)
		}
		for _, s := range e.settings {
			counts[s]++
			names[s.name] = true
		}
	}
	q.dimensions = len(names)
	for _, s := range slices.SortedFunc(maps.Keys(counts), func(a, b setting) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a.name, b.name), cmp.Compare(a.value, b.value))
	}) {
		if counts[s] < leastRecurrences || len(q.candidates) == mostCandidates {
			break
		}
		if float64(counts[s]) < leastCoverage*float64(known(o.hits, s.name)) {
			continue
		}
		if q.varies(s) {
			q.candidates = append(q.candidates, s)
		} else {
			q.dimensions--
		}
	}
	for i := 0; i < len(q.jobs) && len(q.candidates) > 0; i++ {
		q.cohorts = append(q.cohorts, q.jobs[i].alikeIn(q.candidates))
	}
	return q
}

func known(executions []*execution, name string) int {
	count := 0
	for _, e := range executions {
		if _, ok := e.setting(name); ok {
			count++
		}
	}
	return count
}

// varies reports whether some family runs both with a setting and without it.
// Otherwise the setting is only another name for the jobs that have it.
func (q *inquiry) varies(s setting) bool {
	seen := map[*family]*[untold + 1]bool{}
	for _, j := range q.jobs {
		sides := entry(seen, j.family)
		for _, group := range j.byProfile() {
			if sides[group.side([]setting{s})] = true; sides[inside] && sides[outside] {
				return true
			}
		}
	}
	return false
}

// best returns the fewest settings that explain the failure, or nil. Half of
// the allowance for chance goes to single settings, half to pairs.
func (q *inquiry) best(allowance float64) *comparison {
	var best *comparison
	consider := func(c *comparison, choices int) {
		// A dimension's values split its allowance by how often each was run.
		if c.explains() && c.logP <= math.Log(allowance/2*c.exposure/float64(choices)) && c.betterThan(best) {
			best = c
		}
	}
	for i, a := range q.candidates {
		consider(q.compare([]setting{a}, nil), q.dimensions)
		for _, b := range q.candidates[:i] {
			if q.narrows(a, b) && q.narrows(b, a) {
				consider(q.compare([]setting{a, b}, nil), q.dimensions*(q.dimensions-1)/2)
			}
		}
	}
	return best
}

// narrows reports whether a setting still matters among executions with another.
func (q *inquiry) narrows(s, within setting) bool {
	c := q.compare([]setting{s}, []setting{within})
	return c.explains() && c.logP <= math.Log(0.05*c.exposure/float64(q.dimensions-1))
}

// downToRunners reports whether settings seem to matter only because blamed
// runners have them: on other runners, the failure strikes far less under them.
func (q *inquiry) downToRunners(c *comparison, runners []Runner) bool {
	blamed := map[string]bool{}
	for _, r := range runners {
		if r.Status == Blamed {
			blamed[r.Name] = true
		}
	}
	if len(blamed) == 0 {
		return false
	}
	var elsewhere Share
	counts := func(e *execution) bool { return e.decided() && !blamed[e.Runner] && e.side(c.settings) == inside }
	for _, j := range q.jobs {
		for _, e := range j.executions {
			if counts(e) {
				elsewhere.Of++
			}
		}
	}
	for _, e := range q.hits {
		if counts(e) {
			elsewhere.Count++
		}
	}
	expected := c.with.Rate() * float64(elsewhere.Of)
	return expected >= leastRecurrences && float64(elsewhere.Count) <= expected/2
}

// comparison is how a failure divides between some settings and all others.
type comparison struct {
	settings      []setting
	with, without Share
	estimate      bool
	exposure      float64 // the share of executions that had the settings
	logP          float64
}

func (c *comparison) explains() bool {
	return c.without.Of > 0 && c.with.Count >= leastRecurrences &&
		float64(c.with.Count) >= leastCoverage*float64(c.with.Count+c.without.Count) &&
		c.with.Rate() >= leastRateRatio*c.without.Rate()
}

// betterThan prefers a pair to its own halves, which it is known to narrow.
func (c *comparison) betterThan(other *comparison) bool {
	switch {
	case other == nil:
		return true
	case len(c.settings) > len(other.settings) && slices.Contains(c.settings, other.settings[0]):
		return true
	case len(c.settings) < len(other.settings) && slices.Contains(other.settings, c.settings[0]):
		return false
	case len(c.settings) != len(other.settings) && math.Abs(c.logP-other.logP) < 1:
		return len(c.settings) < len(other.settings)
	}
	return c.logP < other.logP
}

func (c *comparison) when() ci.Dimensions {
	when := ci.Dimensions{}
	for _, s := range c.settings {
		when[s.name] = s.value
	}
	return when
}
