package stats

import "math"

// side says where an execution stands with respect to some settings.
type side int

const (
	inside side = iota
	outside
	untold // one of the dimensions is not known for it
)

func (p *profile) side(settings []setting) side {
	where := inside
	for _, s := range settings {
		switch value, ok := p.setting(s.name); {
		case !ok:
			return untold
		case value != s.value:
			where = outside
		}
	}
	return where
}

// census counts executions on each side. Every failure's log is read, but only
// some passes', so a job's passes whose settings are known stand for the rest.
type census struct {
	failures, hits [2]int
	passes         [2]float64 // scaled up
	estimate       bool

	// For the test, which leaves out re-runs.
	firstFailures [2]int
	firstPasses   [2]float64 // scaled up
	squares       float64    // of the scales of those passes
	chainsHit     map[int]bool
	firstMisses   int // hits outside
}

// compare divides a failure between settings and all others, among the
// executions that have the settings in among.
func (q *inquiry) compare(settings, among []setting) *comparison {
	c := census{chainsHit: map[int]bool{}}
	both := append(append([]setting{}, settings...), among...)
	counted := map[*job]bool{}
	for i, j := range q.jobs {
		scale, ok := j.passScale(q.cohorts[i], both)
		if !ok {
			continue
		}
		counted[j], c.estimate = true, c.estimate || scale > 1
		for _, group := range q.cohorts[i] {
			if where := group.side(settings); where != untold && group.side(among) == inside {
				c.add(group, where, scale)
			}
		}
	}
	for _, e := range q.hits {
		if where := e.side(settings); counted[e.job] && where != untold && e.side(among) == inside {
			c.addHit(e, where)
		}
	}
	share := func(where side) Share {
		return Share{c.hits[where], c.failures[where] + int(math.Round(c.passes[where]))}
	}
	table := c.table()
	return &comparison{
		settings: settings, with: share(inside), without: share(outside), estimate: c.estimate,
		exposure: Share{table.group.Of, table.group.Of + table.others.Of}.Rate(), logP: table.logP(),
	}
}

// passScale returns how many of a job's passes each one with known settings
// stands for. If none has them, its failures have no denominator.
func (j *job) passScale(cohorts []cohort, settings []setting) (scale float64, ok bool) {
	var told Share
	for _, group := range cohorts {
		told.Of += group.passes
		if group.side(settings) != untold {
			told.Count += group.passes
		}
	}
	if told.Count == 0 {
		return 1, told.Of == 0 && j.executions[0].passesAreListed()
	}
	return 1 / told.Rate(), true
}

// passesAreListed reports whether a job's passes would be on record: a table
// kept by hand may name only the jobs that failed.
func (e *execution) passesAreListed() bool {
	return e.attempt.Observed() || e.job.family.passed
}

func (c *census) add(group cohort, where side, scale float64) {
	c.failures[where] += group.failures
	c.firstFailures[where] += group.firstFailures
	c.passes[where] += scale * float64(group.passes)
	c.firstPasses[where] += scale * float64(group.firstPasses)
	c.squares += scale * scale * float64(group.firstPasses)
}

func (c *census) addHit(e *execution, where side) {
	c.hits[where]++
	switch {
	case e.rerun:
	case where == inside:
		c.chainsHit[e.attempt.chain] = true
	default:
		c.firstMisses++
	}
}

// table counts a run at most once for the settings, however many of its jobs
// failed, and shrinks the passes to the size of the sample that they are worth.
func (c *census) table() contrast {
	shrink := 1.0
	if c.squares > 0 {
		shrink = (c.firstPasses[inside] + c.firstPasses[outside]) / c.squares
	}
	ran := func(where side) int { return c.firstFailures[where] + int(math.Round(c.firstPasses[where]*shrink)) }
	return contrast{Share{len(c.chainsHit), ran(inside)}, Share{c.firstMisses, ran(outside)}}
}
