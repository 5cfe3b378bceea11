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
	for _, j := range q.jobs {
		scale, ok := j.passScale(both)
		if !ok {
			continue
		}
		c.estimate = c.estimate || scale > 1
		for _, e := range j.executions {
			if where := e.side(settings); where != untold && e.decided() && e.side(among) == inside {
				c.add(e, where, scale, e.failed() && q.hits[e])
			}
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
func (j *job) passScale(settings []setting) (scale float64, ok bool) {
	var told Share
	for _, e := range j.executions {
		if e.passed() {
			told.add(e.side(settings) != untold)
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

func (c *census) add(e *execution, where side, scale float64, hit bool) {
	if e.passed() {
		c.passes[where] += scale
	} else {
		c.failures[where]++
	}
	if hit {
		c.hits[where]++
	}
	switch {
	case e.rerun:
	case e.passed():
		c.firstPasses[where] += scale
		c.squares += scale * scale
	default:
		c.firstFailures[where]++
		if hit && where == inside {
			c.chainsHit[e.attempt.chain] = true
		} else if hit {
			c.firstMisses++
		}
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
