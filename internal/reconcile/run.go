package reconcile

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/policy"
	"github.com/mulligan-ci/mulligan/internal/store"
)

// observation is a run as its provider shows it now, with what we make of it.
type observation struct {
	ci.StoredRun
	was        ci.StoredRun
	provider   ci.Provider
	pull       *ci.Pull
	signatures policy.Signatures
	readAgain  time.Time // when to ask again for a log

	// checked is set once all that could make a re-run harmful has been read afresh.
	checked    bool
	superseded bool
}

func (o *observation) hasRedJob() bool {
	return slices.ContainsFunc(o.Jobs, func(job ci.Job) bool { return job.Result.Red() })
}

// newlyEnded reports whether the latest attempt's end is news.
func (o *observation) newlyEnded() bool {
	if o.Latest().Result == ci.Running {
		return false
	}
	return len(o.was.Attempts) != len(o.Attempts) || o.was.Latest().Result != o.Latest().Result
}

// newlyJudged returns the jobs whose verdict is news.
func (o *observation) newlyJudged() []ci.Job {
	return slices.DeleteFunc(slices.Clone(o.Jobs), func(job ci.Job) bool {
		now, before := o.Judgements[job.Key], o.was.Judgements[job.Key]
		return now.Verdict == "" || (now.Verdict == before.Verdict && now.Cause().Signature == before.Cause().Signature)
	})
}

var errNeverRan = errors.New("the run never ran")

func (w *worker) run(ctx context.Context, id ci.RunID) error {
	o, err := w.observe(ctx, id)
	switch {
	case errors.Is(err, errNeverRan):
		return w.abandon(ctx, id, "It is gone, or it never ran.")
	case err != nil:
		return err
	}
	if err := w.settleIntent(ctx, o); err != nil {
		return err
	}
	plan, err := w.record(ctx, o)
	if err == nil && plan.Rerun != nil && !o.checked {
		if err = w.check(ctx, o); err == nil {
			plan, err = w.record(ctx, o)
		}
	}
	switch {
	case err != nil:
		return err
	case plan.Rerun != nil:
		err = w.send(ctx, o, *plan.Rerun)
	}
	if err != nil {
		return err
	}
	return w.sample(ctx, o)
}

// observe reads a run and its new failures, and judges them. It stores nothing of the run.
func (w *worker) observe(ctx context.Context, id ci.RunID) (*observation, error) {
	provider := w.provider(id.Provider)
	if provider == nil {
		return nil, errNeverRan
	}
	run, err := provider.Read(ctx, w.repo.Repo, id.Key)
	if missing(err) || (err == nil && neverRan(run)) {
		return nil, errNeverRan
	} else if err != nil {
		return nil, err
	}
	if _, outside := provider.(ci.Outside); outside && run.Branch == "" && run.Trigger != ci.PullRequest {
		if run.Branch, err = w.reportedBranch(ctx, run.Commit); err != nil {
			return nil, err
		}
	}
	was, err := w.Store.Run(ctx, w.repo.ID, id)
	if err != nil {
		return nil, err
	}
	if _, lags := provider.(ci.Catalog); lags && was.Source == ci.Live && len(was.Attempts) > len(run.Attempts) {
		return nil, errors.New("the run shows fewer attempts than it did before")
	}
	if w.source == ci.Audited {
		clear(was.Judgements) // nobody has acted on them, so none needs to stand
	}
	o := &observation{provider: provider, was: was, StoredRun: ci.StoredRun{
		Run: redactedRun(run), Source: w.source, Changed: was.Changed, Readings: maps.Clone(was.Readings),
	}}
	if was.Trigger == ci.Tag {
		o.Trigger = ci.Tag
	}

	newFailure := slices.ContainsFunc(o.Jobs, func(job ci.Job) bool { return job.Result.Red() && was.Readings[job.Key].Log == "" })
	readConfig := w.readConfigIfOld
	if newFailure && w.source == ci.Live {
		readConfig = w.readConfig
	}
	if err := readConfig(ctx); err != nil {
		return nil, err
	}
	// An audit's token may be for Actions alone.
	if err := w.findPull(ctx, o, newFailure); err != nil && (w.source == ci.Live || !refused(err)) {
		return nil, err
	}
	return o, w.assess(ctx, o)
}

// assess reads and judges the run's failures by the configuration in force.
func (w *worker) assess(ctx context.Context, o *observation) error {
	if err := w.readFailures(ctx, o); err != nil {
		return err
	}
	o.Ignored = map[string]bool{}
	for _, job := range o.Jobs {
		o.Ignored[job.Key] = w.config.Ignore.Match(job.Name)
	}
	if err := w.judge(ctx, o); err != nil {
		return err
	}
	if o.newlyEnded() || len(o.Attempts) != len(o.was.Attempts) || len(o.newlyJudged()) > 0 {
		o.Changed = w.Now()
	}
	return nil
}

// neverRan is true of a run that was skipped, or that awaits approval.
func neverRan(run ci.Run) bool {
	result := run.Latest().Result
	return result == ci.Skipped || (result == ci.Aborted && len(run.Jobs) == 0)
}

// abandon ends what people have asked of a run that can't be read.
func (w *worker) abandon(ctx context.Context, id ci.RunID, why string) error {
	errands, err := w.Store.OpenErrands(ctx, w.repo.ID, id)
	if err != nil || len(errands) == 0 {
		return err
	}
	return w.Store.Write(ctx, func(tx store.Tx) error {
		for _, errand := range errands {
			if err := w.endErrand(ctx, tx, errand, ci.Decision{Ruling: ci.Impossible, Detail: why}); err != nil {
				return err
			}
		}
		return nil
	})
}

func (w *worker) endErrand(ctx context.Context, tx store.Tx, errand ci.Errand, ending ci.Decision) error {
	if err := tx.EndErrand(ctx, errand, ending); err != nil {
		return err
	}
	return tx.Wake(ctx, w.issueSubject(ci.KindCommands, errand.Thread), w.Now())
}
