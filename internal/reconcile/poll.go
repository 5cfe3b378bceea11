package reconcile

import (
	"context"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/store"
)

const (
	longestRun = 72 * time.Hour
	// A re-run that was accepted and hasn't shown in this time never will.
	longestStart = time.Hour
)

// watched is a run whose end we don't leave to a webhook, which may never come.
type watched struct {
	id       ci.RunID
	result   ci.Result
	decision ci.Decision
	changed  time.Time
}

func lastChange(changed time.Time, reruns []ci.Rerun) time.Time {
	if len(reruns) == 0 {
		return changed
	}
	return later(changed, reruns[len(reruns)-1].Created)
}

// watch schedules the next look at a run that is going, less often the longer
// nothing has changed.
func (w *worker) watch(ctx context.Context, tx store.Tx, provider ci.Provider, run watched) error {
	quiet := w.Now().Sub(run.changed)
	going := run.result == ci.Running && quiet < longestRun
	if _, blind := provider.(foreign); blind || (!going && (run.decision.Ruling != ci.Rerunning || quiet > longestStart+time.Minute)) {
		return nil
	}
	wait := clamp(quiet, 5*time.Second, time.Minute)
	switch {
	case run.decision.Ruling == ci.StillGoing: // a re-run may be waiting for its end
		wait = clamp(quiet/2, time.Second, time.Minute)
	case quiet > 5*time.Minute:
		wait = 5 * time.Minute
	}
	kind := ci.KindPoll
	if _, cheap := provider.(ci.Catalog); !cheap {
		kind, wait = ci.KindRun, max(wait, 3*time.Second)
	}
	return tx.Wake(ctx, ci.RunSubject(kind, w.repo.ID, run.id), w.Now().Add(wait))
}

// poll spends one call, which GitHub mostly answers with a free 304, on
// whether a run is worth reading again.
func (w *worker) poll(ctx context.Context, id ci.RunID) error {
	catalog, cheap := w.provider(id.Provider).(ci.Catalog)
	stored, err := w.Store.Attempts(ctx, w.repo.ID, id)
	if err != nil || !cheap || len(stored.Attempts) == 0 {
		return err
	}
	latest := stored.Latest()
	decision := stored.Decisions[latest.Number]
	if latest.Result != ci.Running && decision.Ruling != ci.Rerunning {
		return nil
	}
	now, err := catalog.Glance(ctx, w.repo.Repo, id.Key)
	if err != nil && !missing(err) {
		return err
	}
	reruns, readErr := w.Store.Reruns(ctx, w.repo.ID, id)
	if readErr != nil {
		return readErr
	}
	movedOn, ended := now.Attempt > latest.Number, now.Result != ci.Running
	if missing(err) || (ended && (movedOn || latest.Result == ci.Running)) || (movedOn && decision.Ruling != ci.Rerunning) {
		return w.wake(ctx, w.runSubject(id), w.Now())
	}
	return w.Store.Write(ctx, func(tx store.Tx) error {
		return w.watch(ctx, tx, catalog, watched{id, now.Result, decision, lastChange(stored.Changed, reruns)})
	})
}
