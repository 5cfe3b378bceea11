package reconcile

import (
	"context"
	"errors"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/store"
)

// standInGrace keeps a single failed call out of the comment.
const standInGrace = 2 * time.Second

// standIn shows a bare report in the comment, and keeps asking its provider.
// Nothing else writes or removes a stand-in, so none outlives the provider's return.
func (w *worker) standIn(ctx context.Context, id ci.RunID) error {
	_, err := w.follow(ctx, id.Key)
	switch {
	case unreachable(ctx, err):
		return errors.Join(err, w.run(ctx, id))
	case err != nil:
		return err
	}
	if err := w.abandon(ctx, id, "Its service has only just come back: ask again."); err != nil {
		return err
	}
	return w.Store.Write(ctx, func(tx store.Tx) error { return w.forget(ctx, tx, id) })
}

func unreachable(ctx context.Context, err error) bool {
	return errors.As(err, new(providerError)) && !postponed(err) && ctx.Err() == nil
}

// providerError is a failure of a service outside GitHub.
type providerError struct{ error }

func (p providerError) Unwrap() error { return p.error }

func blame(provider ci.Provider, err error) error {
	if _, outside := provider.(ci.Outside); outside && err != nil {
		return providerError{err}
	}
	return err
}
