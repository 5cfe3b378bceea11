package stats

import (
	"cmp"
	"math"
	"slices"
)

// stillSlow is how many of a job's latest executions show that it has not recovered.
const stillSlow = 5

// slowSince looks for the point from which a job has been slow.
func slowSince(timings []timing, allowance float64) *split {
	timings = slices.Clone(timings)
	// Only on the default branch does one commit follow another.
	if slices.ContainsFunc(timings, func(t timing) bool { return t.attempt.OnDefault }) {
		timings = slices.DeleteFunc(timings, func(t timing) bool { return !t.attempt.OnDefault })
	}
	slices.SortFunc(timings, func(a, b timing) int { return cmp.Or(cmp.Compare(a.place, b.place), cmp.Compare(a.lot, b.lot)) })
	at := steepestRise(timings)
	if at == 0 {
		return nil
	}
	sorted := func(part []timing) []timing { return slices.SortedFunc(slices.Values(part), slowestFirst) }
	s := &split{usual: sorted(timings[:at]), slow: sorted(timings[at:]), since: timings[at].execution, rivals: 1}
	latest := sorted(timings[max(at, len(timings)-stillSlow):])
	if median(latest) < 2*median(s.usual) || !s.weigh(allowance/float64(len(timings))) || onePull(s.slow) {
		return nil
	}
	s.settings = s.changedSettings()
	return s
}

// steepestRise returns the start of the run that best divides the logs of the
// durations into a lower mean and a higher one, or 0.
func steepestRise(timings []timing) int {
	total := 0.0
	for _, t := range timings {
		total += math.Log(t.took.Seconds())
	}
	best, bestScore, before := 0, 0.0, 0.0
	for at, t := range timings {
		if n, m := float64(at), float64(len(timings)-at); n >= 2 && m >= 2 && t.place != timings[at-1].place {
			if score := ((total-before)/m - before/n) * math.Sqrt(n*m/(n+m)); score > bestScore {
				best, bestScore = at, score
			}
		}
		before += math.Log(t.took.Seconds())
	}
	return best
}

// onePull reports whether the slowness is one pull request's own.
func onePull(timings []timing) bool {
	pull := timings[0].attempt.Pull
	return pull != 0 && !slices.ContainsFunc(timings, func(t timing) bool { return t.attempt.Pull != pull })
}

// changedSettings returns up to two settings that nearly all slow executions
// have, and nearly none of the others.
func (s *split) changedSettings() []setting {
	share := func(timings []timing, one setting) float64 {
		var with Share
		for _, t := range timings {
			if where := t.side([]setting{one}); where != untold {
				with.add(where == inside)
			}
		}
		if with.Of == 0 {
			return math.NaN()
		}
		return with.Rate()
	}
	var changed []setting
	for _, one := range s.slow[len(s.slow)/2].settings {
		if len(changed) < 2 && share(s.slow, one) >= 0.9 && share(s.usual, one) <= 0.1 {
			changed = append(changed, one)
		}
	}
	return changed
}
