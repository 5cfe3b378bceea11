package policy

import (
	"slices"
	"strings"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/config"
)

// runErrand plans the next step of a /retry or a soak. If the errand is over,
// the plan's decision says how it ended.
func (s Snapshot) runErrand(errand ci.Errand) (plan Plan, over bool) {
	made := filter(s.Reruns, func(r ci.Rerun) bool { return r.Request == errand.ID })
	if len(made) > 0 && !TookEffect(made[len(made)-1], s.Run) {
		return Plan{Decision: made[len(made)-1].Decision}, true
	}
	if decision, stale := s.stale(); stale {
		return Plan{Decision: decision}, true
	}
	switch {
	case s.Config.Observe:
		plan = ruled(ci.Observing)
	case errand.Verb == ci.Soak:
		plan = s.soak(errand, len(made))
	default:
		plan = s.retry(errand, made)
	}
	if plan.Rerun != nil {
		plan.Rerun.Request = errand.ID
		plan.Rerun.Budgeted = !errand.Trusted && len(made) == 0
	}
	return plan, plan.Rerun == nil && plan.Decision.Ruling != ci.StillGoing
}

func (s Snapshot) retry(errand ci.Errand, made []ci.Rerun) Plan {
	grounds := ci.Decision{Ruling: ci.Rerunning, Cause: ci.ByRequest, Name: errand.Sender}
	wanted := filter(Picked(s.failing(), errand.Text), func(job ci.Job) bool {
		// A job that has run again since the request, whoever re-ran it, has had its turn.
		return job.Attempt <= errand.Attempt && !s.repeatedBy(made, job)
	})
	switch {
	case len(wanted) == 0 && (len(made) > 0 || s.Run.Latest().Number > errand.Attempt):
		return Plan{Decision: grounds}
	case s.Run.Latest().Result == ci.Running && len(made) == 0:
		grounds.Ruling = ci.StillGoing
		return Plan{Decision: grounds}
	case len(wanted) == 0:
		return ruled(ci.RunPassed)
	case errand.Trusted:
		return s.aim(wanted, grounds, true)
	}

	// An author gets no more than mulligan would dare by itself.
	if decision, cancelled := s.cancelled(wanted); cancelled && decision.Name != "" && !strings.EqualFold(decision.Name, errand.Sender) {
		return Plan{Decision: decision}
	}
	if s.Run.Trigger != ci.PullRequest && s.Run.Trigger != ci.Push {
		return Plan{Decision: ci.Decision{Ruling: ci.WrongTrigger, Name: string(s.Run.Trigger)}}
	}
	if decision, over := s.overBudget(); over && len(made) == 0 {
		return Plan{Decision: decision}
	}
	if allowed := filter(wanted, func(job ci.Job) bool { return !s.Config.Retry.Never.Match(job.Name) }); len(allowed) > 0 {
		wanted = allowed
	}
	return s.aim(wanted, grounds, false)
}

// repeatedBy reports whether one of the re-runs repeated an earlier execution of the job.
func (s Snapshot) repeatedBy(reruns []ci.Rerun, job ci.Job) bool {
	previous, found := s.Run.Previous(job)
	return found && slices.ContainsFunc(reruns, func(r ci.Rerun) bool { return slices.Contains(r.Jobs, previous.Key) })
}

func (s Snapshot) soak(errand ci.Errand, made int) Plan {
	if s.Run.Latest().Result == ci.Running {
		return ruled(ci.StillGoing)
	}
	if made >= errand.Count {
		return ruled(ci.Soaked)
	}
	if decision, cancelled := s.cancelled(s.failing()); cancelled && made > 0 {
		return Plan{Decision: decision}
	}
	target, found := s.offered(ci.WholeRun, "")
	if !found || s.Run.NoRerun != "" {
		detail := "Its service can't repeat a whole build."
		if s.Run.NoRerun != "" {
			detail = s.Run.NoRerun
		}
		return Plan{Decision: ci.Decision{Ruling: ci.Impossible, Detail: detail}}
	}
	if name, repeats := s.repeatsNever(target, nil); repeats {
		return Plan{Decision: ci.Decision{Ruling: ci.Never, Name: name}}
	}
	grounds := ci.Decision{Ruling: ci.Rerunning, Cause: ci.BySoak, Count: made + 1, Limit: errand.Count}
	return Plan{Decision: grounds, Rerun: &ci.Rerun{
		Attempt: s.Run.Latest().Number, Cause: ci.BySoak, State: ci.RerunSending, Created: s.Now, Target: target, Decision: grounds,
	}}
}

// Picked returns the jobs that a command's argument names: all of them without
// one, else those of that name or glob, else the matrix jobs of that name.
func Picked(jobs []ci.Job, name string) []ci.Job {
	if name == "" {
		return jobs
	}
	for _, glob := range []string{name, name + " (*)"} {
		if picked := filter(jobs, func(job ci.Job) bool { return config.Globs{glob}.Match(job.Name) }); len(picked) > 0 {
			return picked
		}
	}
	return nil
}
