package reconcile

import (
	"context"
	"errors"

	"github.com/mulligan-ci/mulligan/classifier"
	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/config"
	"github.com/mulligan-ci/mulligan/internal/store"
)

// BeginReplay stores the built-in pack and reads a repository's configuration
// afresh. It returns the one in force, and what is wrong with the present one.
func (r *Reconciler) BeginReplay(ctx context.Context, repo int64) (inForce config.Config, problem string, err error) {
	err = r.Store.Write(ctx, func(tx store.Tx) error { return tx.ReplacePatterns(ctx, store.BuiltinRepo, classifier.Builtin(), nil) })
	if err != nil {
		return inForce, "", err
	}
	w, err := r.workerFor(ctx, repo)
	if err == nil {
		err = w.readConfig(ctx)
	}
	return w.config, w.repo.Config.Error, err
}

// Replay records a past run as history, and neither writes to GitHub nor leaves
// work for a server. A run that is stored as listed costs no call. A log that
// may be readable next time is an error, unless this is the last try.
func (r *Reconciler) Replay(ctx context.Context, repo int64, listed ci.RunSummary, lastTry bool) error {
	w, err := r.workerFor(ctx, repo)
	if err != nil {
		return err
	}
	w.source, w.configRead, w.lastTry = ci.Audited, true, lastTry
	stored, err := w.Store.Run(ctx, repo, listed.RunID)
	if err != nil || stored.Source == ci.Live || !w.worthReplaying(stored, listed) { // a server owns the runs that it has seen
		return err
	}
	o, err := w.observe(ctx, listed.RunID)
	if errors.Is(err, errNeverRan) {
		return nil
	} else if err != nil {
		return err
	}
	if o.Attempts[0].Result.Red() {
		// A branch that has been deleted since is far likelier than such a tag.
		if err := w.checkTag(ctx, o); err != nil && !final(err) {
			return err
		}
	}
	err = w.Store.Write(ctx, func(tx store.Tx) error {
		if _, err := tx.LockRepo(ctx, repo); err != nil {
			return err
		}
		// A server may have stored a later reading meanwhile.
		now, err := tx.Attempts(ctx, repo, listed.RunID)
		if err == nil && now.Source != ci.Live {
			_, err = w.save(ctx, tx, o)
		}
		return err
	})
	if err == nil {
		w.saved(o)
	}
	return err
}

func (w *worker) worthReplaying(stored ci.StoredRun, listed ci.RunSummary) bool {
	for _, reading := range stored.Readings {
		if outdated(reading, w.rules()) {
			return true
		}
	}
	return differs(stored, listed)
}

// outdated reports whether an audit may learn more from reading a log again.
func outdated(reading ci.Reading, rules string) bool {
	return reading.Log == ci.LogUnreadable || reading.Rules != rules
}
