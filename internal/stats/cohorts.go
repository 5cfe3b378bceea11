package stats

// cohort counts a job's executions that have the same settings, so that trying
// a setting doesn't take a pass over them all.
type cohort struct {
	*profile
	passes, failures           int
	firstPasses, firstFailures int // without re-runs
}

// byProfile returns a job's cohorts, and keeps them for the next failure.
func (j *job) byProfile() []cohort {
	if j.cohorts != nil {
		return j.cohorts
	}
	var all cohorts[*profile]
	for _, e := range j.executions {
		one := cohort{profile: e.profile}
		switch {
		case e.passed():
			one.passes = 1
		case e.failed():
			one.failures = 1
		default:
			continue
		}
		if !e.rerun {
			one.firstPasses, one.firstFailures = one.passes, one.failures
		}
		all.add(e.profile, one)
	}
	j.cohorts = all.list
	return j.cohorts
}

// alikeIn merges the cohorts that none of a few settings tells apart.
func (j *job) alikeIn(settings []setting) []cohort {
	var all cohorts[side]
	for _, group := range j.byProfile() {
		var sides side
		for i := range settings {
			sides = sides*(untold+1) + group.side(settings[i:i+1])
		}
		all.add(sides, group)
	}
	return all.list
}

type cohorts[K comparable] struct {
	list   []cohort
	places map[K]int
}

func (c *cohorts[K]) add(key K, more cohort) {
	place, seen := c.places[key]
	if !seen {
		if c.places == nil {
			c.places = map[K]int{}
		}
		c.places[key], c.list = len(c.list), append(c.list, more)
		return
	}
	sum := &c.list[place]
	sum.passes, sum.failures = sum.passes+more.passes, sum.failures+more.failures
	sum.firstPasses, sum.firstFailures = sum.firstPasses+more.firstPasses, sum.firstFailures+more.firstFailures
}
