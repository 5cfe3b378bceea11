package reconcile

import (
	"context"
	"errors"
	"slices"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/policy"
	"github.com/mulligan-ci/mulligan/internal/store"
)

// Replayed is a past run, and what mulligan would have done about its first attempt.
type Replayed struct {
	Run        ci.StoredRun // without attempts if it is gone, or never ran
	Decision   ci.Decision
	WouldRetry bool
}

// Replay records a past run as history, and neither writes to GitHub nor leaves
// work for a server. A run that is stored as listed costs no call. Call Start
// first, and replay the oldest runs first: each is judged by what came before.
func (r *Reconciler) Replay(ctx context.Context, repo int64, listed ci.RunSummary) (Replayed, error) {
	w, err := r.workerFor(ctx, repo)
	if err != nil {
		return Replayed{}, err
	}
	w.source = ci.Audited
	run, err := w.Store.Run(ctx, repo, listed.RunID)
	if err != nil {
		return Replayed{}, err
	}
	// A server owns the runs that it has seen.
	if run.Source != ci.Live && differs(run, listed) {
		if err := w.recordPast(ctx, listed.RunID); err != nil && !errors.Is(err, errNeverRan) {
			return Replayed{}, err
		}
		if run, err = w.Store.Run(ctx, repo, listed.RunID); err != nil {
			return Replayed{}, err
		}
	}
	if len(run.Attempts) == 0 || !run.Attempts[0].Result.Red() {
		return Replayed{Run: run}, nil
	}
	signatures, err := w.Store.Signatures(ctx, repo)
	plan := policy.Decide(w.firstAttempt(run, policy.Index(signatures)))
	return Replayed{run, plan.Decision, plan.Rerun != nil}, err
}

func (w *worker) recordPast(ctx context.Context, id ci.RunID) error {
	o, err := w.observe(ctx, id)
	if err != nil {
		return err
	}
	err = w.Store.Write(ctx, func(tx store.Tx) error {
		_, err := w.save(ctx, tx, o)
		return err
	})
	if err == nil {
		w.saved(o)
	}
	return err
}

// firstAttempt is the run as it stood when its first attempt ended. Nobody can
// tell any more whether it had been superseded by then, so it is taken as current.
func (w *worker) firstAttempt(stored ci.StoredRun, signatures policy.Signatures) policy.Snapshot {
	run := stored.Run
	run.Attempts = run.Attempts[:1]
	run.Jobs = slices.DeleteFunc(slices.Clone(run.Jobs), func(job ci.Job) bool { return job.Attempt > 1 })
	run.Targets = []ci.Target{{Scope: ci.Failures}, {Scope: ci.WholeRun}}
	for _, job := range run.Jobs {
		run.Targets = append(run.Targets, ci.Target{Scope: ci.OneJob, Job: job.Key})
	}
	acting := w.config
	acting.Observe = false
	return policy.Snapshot{
		Now: w.Now(), Config: acting, ConfigGood: w.repo.Config.Good,
		Run: run, Pull: &ci.Pull{Open: true, Commit: run.Commit},
		Readings: stored.Readings, Judgements: stored.Judgements, Signatures: signatures,
	}
}
