package stats

import (
	"math"
	"slices"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// fixes weighs the runs since each fix against the rate before it.
func (ev *evidence) fixes(fixes []ci.Fix) []Fix {
	var all []Fix
	for _, fix := range slices.Backward(fixes) {
		all = append(all, ev.weigh(fix))
	}
	return all
}

// weigh counts only runs that could have shown the failure: those of the jobs
// that it used to strike, or failing any record of them, all.
func (ev *evidence) weigh(fix ci.Fix) Fix {
	hit := func(e *execution) bool {
		return slices.ContainsFunc(e.Failures, func(f ci.PastFailure) bool { return f.Signature == fix.Signature })
	}
	struck := map[*job]bool{}
	for i := range ev.executions {
		if e := &ev.executions[i]; hit(e) {
			struck[e.job] = true
		}
	}
	weighed := Fix{Fix: fix}
	for _, a := range ev.attempts {
		ran, passed, hits := 0, 0, 0
		for i := range a.executions {
			e := &a.executions[i]
			// A table's green row may name no job: it stands for all of them.
			if !e.decided() || (len(struck) > 0 && !struck[e.job] && e.Name != "") {
				continue
			}
			ran++
			if e.passed() {
				passed++
			} else if hit(e) {
				hits++
			}
		}
		switch {
		case ran == 0:
		case a.Started.Before(fix.At):
			weighed.Before.add(hits > 0)
		case passed == ran && !ev.predates(a.chain, fix):
			weighed.Clean++
		}
	}
	weighed.Needed = CleanRunsNeeded(weighed.Before.Rate())
	return weighed
}

// predates reports whether a chain re-runs a commit from before the fix.
func (ev *evidence) predates(chain int, fix ci.Fix) bool {
	first := ev.chains[chain][0]
	return first.Started.Before(fix.At) && (first.Commit == "" || first.Commit != fix.Commit)
}

// CleanRunsNeeded returns how many clean runs in a row would have less than
// one chance in twenty at a failure rate.
func CleanRunsNeeded(rate float64) int {
	if rate == 0 {
		return 0
	}
	return max(1, int(math.Ceil(math.Log(0.05)/math.Log1p(-rate))))
}
