package stats

import (
	"slices"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// longestWait keeps a run that somebody re-ran weeks later from outweighing all others.
const longestWait = day

type cost struct{ lost, waiting time.Duration }

// followReruns links each failed execution to its re-run, and returns what each
// signature cost. No execution and no wait is charged twice.
func (ev *evidence) followReruns(c *calendar) map[string]*cost {
	costs := map[string]*cost{}
	latest := map[string]*execution{}
	for _, chain := range ev.chains {
		if len(latest) > 0 {
			latest = map[string]*execution{}
		}
		for _, a := range chain {
			causes := a.causes()
			for i := range a.executions {
				e := &a.executions[i]
				previous := latest[e.Name]
				e.rerun = previous != nil
				if signature := e.chargedTo(previous, causes); signature != "" {
					entry(costs, signature).lost += e.Duration()
					c.lose(a.Started, e.Duration())
				}
			}
			for _, signature := range causes {
				entry(costs, signature).waiting += a.wait() / time.Duration(len(causes))
			}
			if len(chain) > 1 {
				a.settle(latest)
			}
		}
	}
	return costs
}

// signature returns the one that decided a failed execution's verdict.
func (e *execution) signature() string {
	if !e.failed() || len(e.Failures) == 0 {
		return ""
	}
	return e.Failures[0].Signature
}

// causes returns the signatures for which an attempt was made: those that
// failed the one before. A soak's attempts were asked for in any case.
func (a *attempt) causes() []string {
	if a.repeats == nil || a.Soak {
		return nil
	}
	var causes []string
	for i := range a.repeats.executions {
		e := &a.repeats.executions[i]
		if signature := e.signature(); signature != "" && !e.Soft && !slices.Contains(causes, signature) {
			causes = append(causes, signature)
		}
	}
	return causes
}

// chargedTo returns the signature, if any, that an execution's time was lost to.
func (e *execution) chargedTo(previous *execution, causes []string) string {
	switch {
	case e.signature() != "":
		return e.signature()
	case e.attempt.Soak:
		return ""
	case previous != nil && previous.failed():
		return previous.signature()
	case len(causes) > 0 && (previous != nil || e.Name == ""):
		return causes[0] // it was repeated along with the job that failed
	}
	return "" // it would have run anyway
}

// wait returns how much later an attempt ended than the one that it repeats.
func (a *attempt) wait() time.Duration {
	if !a.Finished.IsZero() && !a.repeats.Finished.IsZero() {
		return min(max(a.Finished.Sub(a.repeats.Finished), 0), longestWait)
	}
	var longest time.Duration
	for i := range a.executions {
		longest = max(longest, a.executions[i].Duration())
	}
	return min(longest, longestWait)
}

// settle makes an attempt's executions the latest of their names. Where a
// table has one name several times in an attempt, a failed one stands for all.
func (a *attempt) settle(latest map[string]*execution) {
	for i := range a.executions {
		e := &a.executions[i]
		previous := latest[e.Name]
		if previous != nil && previous.attempt != a {
			previous.next = e
		}
		if previous == nil || previous.attempt != a || !previous.failed() {
			latest[e.Name] = e
		}
	}
	if a.Result == ci.Success && a.repeats != nil {
		for i := range a.repeats.executions {
			e := &a.repeats.executions[i]
			e.recovered = e.next == nil && !e.Soft
		}
	}
}
