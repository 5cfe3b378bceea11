package policy

import (
	"time"

	"gonum.org/v1/gonum/mathext"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

const (
	// Memory is how far back trials, recoveries and quiet days are counted.
	Memory = 30 * 24 * time.Hour

	outageRuns       = 3
	firstProbe       = 5 * time.Minute
	longestProbeWait = 160 * time.Minute
	// An outage of which nothing is heard for this long is taken to be over.
	outageSilence   = 6 * time.Hour
	futileProbeWait = 24 * time.Hour
)

// Stand says what a signature's trials, oldest first, show about re-running it.
func Stand(verdict ci.Verdict, trials []ci.Trial, now time.Time) ci.Standing {
	var standing ci.Standing
	var current streak
	inOutages := 0
	for _, trial := range trials {
		standing.Made++
		if trial.Outcome == ci.Passed {
			standing.Passed++
		}
		if verdict != ci.Infrastructure {
			continue
		}
		if trial.Outcome != ci.FailedAgain || current.silentAt(trial.At) {
			if current.isOutage() {
				inOutages += current.length
				standing.LastOutage, standing.Recovered = current.began, trial.At
			}
			current = streak{}
		}
		if trial.Outcome == ci.FailedAgain {
			current.add(trial)
		}
	}
	if current.isOutage() {
		inOutages += current.length
		if !current.silentAt(now) {
			standing.OutageSince, standing.NextProbe = current.began, current.nextProbe
			return standing
		}
	}
	if _, upper := Interval(standing.Passed, standing.Made-inOutages); upper < 0.5 {
		standing.Futile, standing.NextProbe = true, trials[len(trials)-1].At.Add(futileProbeWait)
	}
	return standing
}

// streak is a row of re-runs that failed the same way.
type streak struct {
	runs        map[ci.RunID]bool
	length      int
	began, last time.Time
	wait        time.Duration
	nextProbe   time.Time
}

func (s *streak) isOutage() bool { return len(s.runs) >= outageRuns }

func (s *streak) silentAt(t time.Time) bool { return s.length > 0 && t.Sub(s.last) > outageSilence }

func (s *streak) add(trial ci.Trial) {
	if s.length == 0 {
		s.runs, s.began = map[ci.RunID]bool{}, trial.At
	}
	s.runs[trial.Run], s.last = true, trial.At
	s.length++
	// A re-run that was already under way is no probe, and doesn't double the wait.
	if s.isOutage() && !trial.At.Before(s.nextProbe) {
		s.wait = min(max(2*s.wait, firstProbe), longestProbeWait)
		s.nextProbe = trial.At.Add(s.wait)
	}
}

// Interval returns the exact (Clopper-Pearson) 95% interval of a rate.
func Interval(hits, tries int) (lower, upper float64) {
	lower, upper = 0, 1
	if hits > 0 {
		lower = mathext.InvRegIncBeta(float64(hits), float64(tries-hits+1), 0.025)
	}
	if hits < tries {
		upper = mathext.InvRegIncBeta(float64(hits+1), float64(tries-hits), 0.975)
	}
	return lower, upper
}
