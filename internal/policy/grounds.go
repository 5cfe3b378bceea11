package policy

import (
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

const (
	repeatDelay = 10 * time.Minute
	// A probe that shows nothing in this time, say because it was cancelled,
	// gives way to another.
	probePatience = time.Hour
	// Re-runs that an outage wasted are not held against a run, but only this
	// many may go past retry.limit.
	probesPastLimit = 2
	// An outage began somewhat before its first re-run failed.
	outageLeadIn = 2 * time.Hour
)

// grounds returns on what grounds the jobs may be re-run, and the plan to hold
// them back instead, if their signatures or their record say so.
func (s Snapshot) grounds(jobs []ci.Job) (ci.Decision, *Plan) {
	grounds := ci.Decision{Cause: ci.ByVerdict}
	var notBefore time.Time
	for _, job := range jobs {
		judgement := s.Judgements[job.Key]
		for _, failure := range judgement.Failures {
			if held := s.withheld(failure.Signature); held != nil {
				return grounds, held
			}
			standing := s.Standings[failure.Signature]
			switch {
			case !standing.OutageSince.IsZero() || standing.Futile:
				if held := s.awaitProbe(failure.Signature); held != nil {
					return grounds, held
				}
				grounds = ci.Decision{Cause: ci.ByProbe, Signature: failure.Signature}
			case s.hitByEndedOutage(job, failure.Signature):
				if grounds.Cause != ci.ByProbe {
					grounds = ci.Decision{Cause: ci.ByRecovery, Signature: failure.Signature}
				}
			case judgement.Repeats > 0:
				notBefore = later(notBefore, later(job.Finished, s.Readings[job.Key].At).Add(repeatDelay))
			}
		}
	}
	if s.Now.Before(notBefore) {
		return grounds, &Plan{Decision: ci.Decision{Ruling: ci.Delayed, Until: notBefore}, WakeAt: notBefore}
	}
	return grounds, nil
}

func (s Snapshot) withheld(id string) *Plan {
	signature := s.Signatures.ByID(id)
	switch {
	case signature.Origin == ci.Learned && !s.Config.Retry.Learned:
		return &Plan{Decision: ci.Decision{Ruling: ci.NotTrusted, Signature: id}}
	case !signature.Retry:
		return &Plan{Decision: ci.Decision{Ruling: ci.NoRetry, Signature: id}}
	}
	return nil
}

// awaitProbe returns nil if this run may be the signature's next probe.
func (s Snapshot) awaitProbe(id string) *Plan {
	standing := s.Standings[id]
	due := standing.NextProbe
	if last := s.LastProbes[id]; standing.Futile {
		if s.Now.Before(later(due, last.Add(futileProbeWait))) {
			return &Plan{Decision: ci.Decision{Ruling: ci.Futile, Signature: id, Count: standing.Passed, Limit: standing.Made}}
		}
		return nil
	} else if !last.Before(due) {
		due = last.Add(probePatience)
	}

	held := &Plan{Decision: ci.Decision{Ruling: ci.Outage, Signature: id}}
	past := s.automaticReruns() - s.Config.Retry.Limit
	if past >= probesPastLimit {
		return held
	}
	if past >= 0 {
		// Runs that are within their limit get the first chance.
		due = due.Add(30 * time.Second)
	}
	if s.Now.Before(due) {
		held.WakeAt = due
		return held
	}
	return nil
}

// hitByEndedOutage reports whether the job failed during the signature's last
// outage, and the run has not had its re-run for that yet.
func (s Snapshot) hitByEndedOutage(job ci.Job, id string) bool {
	standing := s.Standings[id]
	during := !standing.Recovered.IsZero() && !job.Started.After(standing.Recovered) && job.Finished.After(standing.LastOutage.Add(-outageLeadIn))
	return during && s.countReruns(func(r ci.Rerun) bool { return r.Cause == ci.ByRecovery }) == 0
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
