package reconcile

import (
	"context"
	"slices"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/policy"
)

const (
	// A base failure that has been fixed excuses branches that lack the fix for this long.
	fixedBaseMemory = 7 * 24 * time.Hour
	// GitHub can fail for good on a large comparison, and the comment can't wait for that.
	comparePatience = time.Minute
)

// judge gathers what history says of the run's failures, and has the policy judge them.
func (w *worker) judge(ctx context.Context, o *observation) error {
	if !o.hasRedJob() {
		return nil
	}
	signatures, err := w.signatures(ctx)
	if err != nil {
		return err
	}
	o.signatures = policy.Index(signatures)
	evidence := policy.Evidence{
		Run: o.Run, Readings: o.Readings, Settled: o.was.Judgements, Signatures: o.signatures,
		Fixes: map[string]ci.Fix{}, Base: map[string]ci.BaseMatch{}, NewJobs: map[string]bool{},
	}
	h := historian{w, o, &evidence, map[string]bool{}}
	open := slices.DeleteFunc(slices.Clone(o.Jobs), func(job ci.Job) bool {
		return !job.Result.Red() || (!o.Current(job) && o.was.Judgements[job.Key].Verdict != "")
	})
	if err := h.findFixes(ctx, open); err != nil {
		return err
	}
	if o.pull != nil && len(open) > 0 {
		if err := h.findBaseFailures(ctx, open); err != nil {
			return err
		}
		if err := h.findNewJobs(ctx, open); err != nil {
			return err
		}
	}
	o.Judgements = policy.Judge(evidence)
	o.Outcomes = map[string][]ci.Outcome{}
	for _, job := range o.Jobs {
		if next, ranAgain := o.Next(job); ranAgain {
			for _, failure := range o.Judgements[job.Key].Failures {
				o.Outcomes[job.Key] = append(o.Outcomes[job.Key], policy.Outcome(failure, next.Result, o.Judgements[next.Key]))
			}
		}
	}
	return nil
}

// historian fills in one run's evidence.
type historian struct {
	*worker
	o         *observation
	evidence  *policy.Evidence
	contained map[string]bool
}

// failuresOf returns a job's failures as the repository's signatures see them.
func (h historian) failuresOf(job ci.Job) []ci.Failure {
	failures := slices.Clone(h.o.Readings[job.Key].Failures)
	for i, failure := range failures {
		failures[i] = h.o.signatures.Apply(failure)
	}
	return failures
}

// contains reports whether the run's commit is known to have another in its history.
func (h historian) contains(ctx context.Context, ancestor string) (bool, error) {
	if has, asked := h.contained[ancestor]; asked {
		return has, nil
	}
	has, err := h.Forge.Contains(ctx, h.repo.Repo, h.o.Commit, ancestor)
	if err != nil && !final(err) && (postponed(err) || ctx.Err() != nil || !h.waitedEnough()) {
		return false, err
	}
	h.contained[ancestor] = has
	return has, nil
}

func (h historian) waitedEnough() bool {
	var read time.Time
	for _, reading := range h.o.Readings {
		read = later(read, reading.At)
	}
	return h.Now().Sub(read) >= comparePatience
}

func (h historian) findFixes(ctx context.Context, jobs []ci.Job) error {
	fixes, err := h.Store.Fixes(ctx, h.repo.ID)
	if err != nil {
		return err
	}
	for _, fix := range fixes {
		hit := slices.ContainsFunc(jobs, func(job ci.Job) bool {
			return slices.ContainsFunc(h.failuresOf(job), func(f ci.Failure) bool { return f.Signature == fix.Signature })
		})
		if !hit {
			continue
		}
		if has, err := h.contains(ctx, fix.Commit); err != nil {
			return err
		} else if has {
			h.evidence.Fixes[fix.Signature] = fix
		}
	}
	return nil
}

func (h historian) findBaseFailures(ctx context.Context, jobs []ci.Job) (err error) {
	showings := map[string][]ci.BaseMatch{}
	for _, job := range jobs {
		for _, failure := range h.failuresOf(job) {
			if _, fixed := h.evidence.Fixes[failure.Signature]; failure.Fingerprint == "" || (failure.Verdict != ci.Real && !fixed) {
				continue
			}
			matches, asked := showings[failure.Fingerprint]
			if !asked {
				matches, err = h.Store.BranchFailures(ctx, h.repo.ID, h.o.pull.BaseBranch, failure.Fingerprint, h.Now().Add(-policy.Memory))
				if err != nil {
					return err
				}
				showings[failure.Fingerprint] = matches
			}
			if i := slices.IndexFunc(matches, func(m ci.BaseMatch) bool { return policy.Shards(m.Job, job.Name) }); i >= 0 {
				if err := h.weighBaseFailure(ctx, policy.BaseKey(job, failure), matches[i]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (h historian) weighBaseFailure(ctx context.Context, key string, match ci.BaseMatch) (err error) {
	if match.FixedIn, err = h.Store.FixedIn(ctx, h.repo.ID, match); err != nil {
		return err
	}
	if match.FixedIn != "" {
		if h.o.Attempts[0].Started.Sub(match.At) > fixedBaseMemory {
			return nil
		}
		if has, err := h.contains(ctx, match.FixedIn); err != nil || has {
			return err
		}
	}
	h.evidence.Base[key] = match
	return nil
}

// findNewJobs finds none in a workflow that we have never seen on the base branch.
func (h historian) findNewJobs(ctx context.Context, jobs []ci.Job) (err error) {
	base := h.o.pull.BaseBranch
	if h.evidence.BaseJobs, err = h.Store.BranchJobs(ctx, h.repo.ID, base, h.o.Run); err != nil || len(h.evidence.BaseJobs) == 0 {
		return err
	}
	for _, job := range jobs {
		if slices.Contains(h.evidence.BaseJobs, job.Name) {
			continue
		}
		ran, err := h.Store.RanOnBranch(ctx, h.repo.ID, base, job.Name)
		if err != nil {
			return err
		}
		h.evidence.NewJobs[job.Name] = !ran
	}
	return nil
}
