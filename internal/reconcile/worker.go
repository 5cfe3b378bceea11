package reconcile

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/config"
	"github.com/mulligan-ci/mulligan/internal/policy"
	"github.com/mulligan-ci/mulligan/internal/store"
)

// worker is one go at one subject of one repository.
type worker struct {
	*Reconciler
	repo   ci.RepoState
	config config.Config
	source ci.Source
	// lastTry has an audit settle for a log that it can't read.
	lastTry bool

	// What has been read from GitHub in this go is not read again.
	configRead bool
	pullsRead  map[int]ci.Pull
}

func (r *Reconciler) workerFor(ctx context.Context, repo int64) (*worker, error) {
	state, _, err := r.Store.Repo(ctx, repo)
	return &worker{Reconciler: r, repo: state, config: r.parsed(state.Config.Text), source: ci.Live, pullsRead: map[int]ci.Pull{}}, err
}

// findDefaultBranch completes a repository that only abridged payloads have named.
func (w *worker) findDefaultBranch(ctx context.Context) error {
	if w.repo.DefaultBranch != "" {
		return nil
	}
	branch, err := w.Forge.DefaultBranch(ctx, w.repo.Repo)
	if err != nil && !final(err) {
		return err
	}
	return w.Store.Write(ctx, func(tx store.Tx) (err error) {
		// The next whole payload corrects a guess.
		if err := tx.FillDefaultBranch(ctx, w.repo.ID, cmp.Or(branch, "main")); err != nil {
			return err
		}
		w.repo, _, err = tx.Repo(ctx, w.repo.ID)
		return err
	})
}

// provider returns nil for one that is no longer in the providers file.
func (w *worker) provider(name string) ci.Provider {
	if name == foreignName || name == unreachableName {
		return foreign{name, w}
	}
	for _, provider := range w.Providers {
		if provider.Name() == name {
			return provider
		}
	}
	return nil
}

// signatures returns those in force, having let quiet learned ones lapse.
func (w *worker) signatures(ctx context.Context) ([]ci.Signature, error) {
	quiet, err := w.Store.QuietLearned(ctx, w.repo.ID, w.Now().Add(-policy.Memory))
	if err != nil {
		return nil, err
	}
	for _, id := range quiet {
		err := w.Store.Write(ctx, func(tx store.Tx) error {
			_, err := tx.RemoveSignature(ctx, w.repo.ID, id)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return w.Store.Signatures(ctx, w.repo.ID)
}

func (w *worker) standing(ctx context.Context, from store.Reader, signature ci.Signature) (ci.Standing, error) {
	trials, err := from.Trials(ctx, w.repo.ID, signature.ID, w.Now().Add(-policy.Memory))
	return policy.Stand(signature.Verdict, trials, w.Now()), err
}

func (w *worker) runSubject(run ci.RunID) ci.Subject {
	return ci.RunSubject(ci.KindRun, w.repo.ID, run)
}

func (w *worker) issueSubject(kind ci.Kind, number int) ci.Subject {
	return ci.IssueSubject(kind, w.repo.ID, number)
}

func (w *worker) umbrellaSubject() ci.Subject {
	return ci.Subject{Kind: ci.KindUmbrella, Repo: w.repo.ID}
}

func (w *worker) wakeRuns(ctx context.Context, tx store.Tx, runs []ci.RunID) error {
	for _, run := range runs {
		if err := tx.Wake(ctx, w.runSubject(run), w.Now()); err != nil {
			return err
		}
	}
	return nil
}

// toStoreAnswer outlasts a stop, since an answer that isn't stored has to be
// guessed, but not a database that hangs.
func toStoreAnswer(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
}

// digest tells one value of ours from another.
func digest[T any](value T) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(value) // our own types always encode
	return hex.EncodeToString(hash.Sum(nil)[:10])
}

func clamp(d, least, most time.Duration) time.Duration { return min(max(d, least), most) }

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// sooner ignores a zero time.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
