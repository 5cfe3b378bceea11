package reconcile

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/store"
)

// report finds the run behind the latest check or status of one name on a commit.
func (w *worker) report(ctx context.Context, key string) error {
	commit, name, _ := strings.Cut(key, " ")
	reports, err := w.Store.Reports(ctx, w.repo.ID, commit, name)
	if err != nil || len(reports) == 0 {
		return err
	}
	latest := reports[len(reports)-1]
	everRed := slices.ContainsFunc(reports, func(r ci.Report) bool { return r.Result.Red() })
	if !everRed && (latest.Result == ci.Running || latest.Result == ci.Skipped) {
		return nil
	}
	standIn := ci.RunID{Provider: unreachableName, Key: key}
	run, err := w.resolve(ctx, latest)
	switch {
	case err != nil && everRed && !postponed(err) && ctx.Err() == nil:
		// Until its provider answers, the comment shows the bare report.
		return errors.Join(err, w.wake(ctx, w.runSubject(standIn), w.Now()))
	case err != nil:
		return err
	case run.Provider == foreignName && (!everRed || (latest.Result == ci.Running && w.claimant(latest) != nil)):
		return nil
	}
	return w.Store.Write(ctx, func(tx store.Tx) error {
		if err := w.forget(ctx, tx, standIn); err != nil {
			return err
		}
		return tx.Wake(ctx, w.runSubject(run), w.Now())
	})
}

// forget removes a stand-in, and takes it out of the comment.
func (w *worker) forget(ctx context.Context, tx store.Tx, id ci.RunID) error {
	run, err := tx.Attempts(ctx, w.repo.ID, id)
	if err != nil || len(run.Attempts) == 0 {
		return err
	}
	if _, err := tx.DeleteRun(ctx, w.repo.ID, id); err != nil || run.Pull == 0 {
		return err
	}
	return tx.Wake(ctx, w.issueSubject(ci.KindComment, run.Pull), w.Now().Add(rerunHeadStart))
}

func (w *worker) claimant(report ci.Report) ci.Provider {
	for _, provider := range w.Providers {
		if provider.Claims(w.repo.Repo, report) {
			return provider
		}
	}
	return nil
}

// resolve returns the run that a report links to. If no provider vouches for
// one on the report's commit, the report is a run of its own.
func (w *worker) resolve(ctx context.Context, report ci.Report) (ci.RunID, error) {
	bare := ci.RunID{Provider: foreignName, Key: ci.ReportSubject(w.repo.ID, report).Key}
	provider := w.claimant(report)
	if provider == nil {
		return bare, nil
	}
	key, err := provider.Resolve(ctx, w.repo.Repo, report)
	if other := new(ci.OtherCommit); errors.As(err, &other) {
		for _, built := range other.Built[:min(len(other.Built), maxHints)] {
			isMerge, mergeErr := w.Forge.IsMergeOf(ctx, w.repo.Repo, built, report.Commit)
			if mergeErr != nil && !final(mergeErr) {
				return bare, mergeErr
			}
			if isMerge {
				report.Merge = built
				key, err = provider.Resolve(ctx, w.repo.Repo, report)
				break
			}
		}
	}
	if errors.Is(err, ci.ErrNoRun) || errors.Is(err, ci.ErrWrongCommit) || missing(err) {
		return bare, nil
	}
	return ci.RunID{Provider: provider.Name(), Key: key}, err
}
