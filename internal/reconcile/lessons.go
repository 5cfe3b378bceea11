package reconcile

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/policy"
	"github.com/mulligan-ci/mulligan/internal/store"
)

const (
	probeMemory = 48 * time.Hour
	// Older failures are not looked at again because of what another run showed.
	heldMemory = 48 * time.Hour
	baseMemory = 7 * 24 * time.Hour
)

// newlyTried returns the failed jobs whose next execution has just shown how a re-run fares.
func (o *observation) newlyTried() []ci.Job {
	return slices.DeleteFunc(slices.Clone(o.Jobs), func(job ci.Job) bool {
		if outcomes := o.Outcomes[job.Key]; len(outcomes) == 0 || outcomes[0] == "" {
			return true
		}
		next, _ := o.Next(job)
		stored, _ := o.was.Job(next.Key)
		return o.was.Judgements[job.Key].Verdict != "" && (stored.Result == ci.Success || o.was.Judgements[next.Key].Verdict != "")
	})
}

// learn makes a signature of each unexplained failure that has now recovered often enough.
func (w *worker) learn(ctx context.Context, tx store.Tx, o *observation) error {
	for _, job := range o.newlyTried() {
		for i, failure := range o.Judgements[job.Key].Failures {
			_, known := o.signatures.ByFingerprint(failure.Fingerprint)
			if known || failure.Signature != "" || failure.Verdict == ci.Unknown || o.Outcomes[job.Key][i] != ci.Passed {
				continue
			}
			recoveries, err := tx.Recoveries(ctx, w.repo.ID, failure.Fingerprint, w.Now().Add(-policy.Memory))
			if err != nil {
				return err
			}
			if signature, enough := policy.Learn(failure.Fingerprint, recoveries, w.Now()); enough {
				w.Log.InfoContext(ctx, "learned a flake", "repository", w.repo.FullName(), "signature", signature.ID)
				if err := tx.SaveFingerprint(ctx, w.repo.ID, signature); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// standings returns the record of each transient signature that the run has hit.
func (w *worker) standings(ctx context.Context, tx store.Tx, o *observation) (map[string]ci.Standing, error) {
	standings := map[string]ci.Standing{}
	for _, judgement := range o.Judgements {
		for _, failure := range judgement.Failures {
			signature := o.signatures.ByID(failure.Signature)
			if _, done := standings[signature.ID]; done || !signature.Verdict.Transient() {
				continue
			}
			standing, err := w.standing(ctx, tx.Reader, signature)
			if err != nil {
				return nil, err
			}
			standings[signature.ID] = standing
		}
	}
	return standings, nil
}

// wakeHeld has other runs decided again when an outage begins, ends, or wants its next probe.
func (w *worker) wakeHeld(ctx context.Context, tx store.Tx, o *observation, before, after map[string]ci.Standing) error {
	for id, now := range after {
		was := before[id]
		inOutage := !was.OutageSince.IsZero() || !now.OutageSince.IsZero()
		if !inOutage || w.source != ci.Live || (was.OutageSince.Equal(now.OutageSince) && was.NextProbe.Equal(now.NextProbe)) {
			continue
		}
		runs, err := tx.RunsHitBy(ctx, w.repo.ID, id, w.Now().Add(-heldMemory))
		if err != nil {
			return err
		}
		if err := w.wakeRuns(ctx, tx, slices.DeleteFunc(runs, func(run ci.RunID) bool { return run == o.RunID })); err != nil {
			return err
		}
	}
	return nil
}

// wakeAffected passes a run's news on: to tracking issues, and from a branch
// to the pull requests into it.
func (w *worker) wakeAffected(ctx context.Context, tx store.Tx, o *observation) error {
	ofBranch := o.Pull == 0 && !o.Fork && o.Branch != "" && (o.Trigger == ci.Push || o.Trigger == ci.Schedule)
	since := w.Now().Add(-baseMemory)
	var affected []ci.RunID
	for _, job := range o.newlyJudged() {
		if err := w.wakeTrackingIssues(ctx, tx, o, job); err != nil {
			return err
		}
		if cause := o.Judgements[job.Key].Cause(); ofBranch && cause.Verdict == ci.Real {
			runs, err := tx.PullRunsBlamedFor(ctx, w.repo.ID, o.Branch, cause.Fingerprint, since)
			if err != nil {
				return err
			}
			affected = append(affected, runs...)
		}
	}
	if ofBranch && o.newlyEnded() {
		runs, err := tx.PullRunsBrokenBy(ctx, w.repo.ID, o.Run, since)
		if err != nil {
			return err
		}
		affected = append(affected, runs...)
	}
	return w.wakeRuns(ctx, tx, affected)
}

func (w *worker) wakeTrackingIssues(ctx context.Context, tx store.Tx, o *observation, job ci.Job) error {
	judgement := o.Judgements[job.Key]
	// Its closing may have come with a webhook that was lost.
	issue := o.signatures.ByID(judgement.Cause().Signature).Issue
	if fix := judgement.Returned; fix != nil {
		news, err := tx.MarkReturned(ctx, w.repo.ID, *fix, cmp.Or(job.URL, o.Latest().URL, o.Commit))
		if err != nil || !news {
			return err
		}
		issue = cmp.Or(o.signatures.ByID(fix.Signature).Issue, fix.Issue)
	}
	if issue == 0 {
		return nil
	}
	return tx.Wake(ctx, w.issueSubject(ci.KindFixes, issue), w.Now())
}

// wakePosts asks for the comment and the umbrella, if the run may have changed them.
func (w *worker) wakePosts(ctx context.Context, tx store.Tx, o *observation, delay time.Duration) error {
	if o.Pull != 0 && (o.hasRedJob() || len(o.Attempts) > 1 || len(o.was.Attempts) == 0) {
		if err := tx.Wake(ctx, w.issueSubject(ci.KindComment, o.Pull), w.Now().Add(delay)); err != nil {
			return err
		}
	}
	judged := o.newlyJudged()
	if !o.newlyEnded() && len(judged) == 0 {
		return nil
	}
	belongs := o.OnDefault && o.hasRedJob() || slices.ContainsFunc(judged, func(job ci.Job) bool { return o.Judgements[job.Key].Verdict.Transient() })
	return w.wakeUmbrella(ctx, tx, belongs, delay)
}
