package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/render"
	"github.com/mulligan-ci/mulligan/internal/store"
)

// trackingIssue keeps an issue and the fixes of the signatures that it tracks in step.
func (w *worker) trackingIssue(ctx context.Context, number int) error {
	if err := w.readConfigIfOld(ctx); err != nil {
		return err
	}
	signatures, err := w.Store.Signatures(ctx, w.repo.ID)
	if err != nil {
		return err
	}
	signatures = slices.DeleteFunc(signatures, func(s ci.Signature) bool { return s.Issue != number || !s.Verdict.Transient() })
	if len(signatures) == 0 {
		return nil
	}
	fixes, err := w.Store.Fixes(ctx, w.repo.ID)
	if err != nil {
		return err
	}
	issue, err := w.Forge.Issue(ctx, w.repo.Repo, number)
	if final(err) || issue.IsPull {
		return nil
	}
	for _, signature := range signatures {
		var fix ci.Fix
		if i := slices.IndexFunc(fixes, func(f ci.Fix) bool { return f.Signature == signature.ID }); i >= 0 {
			fix = fixes[i]
		}
		switch {
		case err != nil:
			return err
		case fix.ReturnURL != "" && !fix.Announced:
			err = w.announceReturn(ctx, issue, fix)
			issue.Open, issue.Completed = true, false
		case issue.Completed && (fix.Signature == "" || (fix.Announced && !issue.Closed.Before(fix.At.Truncate(time.Second)))):
			err = w.fixByClosing(ctx, signature)
		case issue.Open && fix.Signature != "" && fix.By == "" && fix.ReturnURL == "":
			// A person reopened it, so it wasn't fixed after all.
			err = w.changeFixes(ctx, func(tx store.Tx) error { return tx.RemoveFix(ctx, w.repo.ID, signature.ID) })
		}
	}
	return err
}

func (w *worker) fixByClosing(ctx context.Context, signature ci.Signature) error {
	head, err := w.Forge.Commit(ctx, w.repo.Repo, w.repo.DefaultBranch)
	if err != nil {
		return err
	}
	fix := ci.Fix{Signature: signature.ID, Commit: head, At: w.Now(), Issue: signature.Issue}
	return w.changeFixes(ctx, func(tx store.Tx) error { return tx.SaveFix(ctx, w.repo.ID, fix) })
}

func (w *worker) announceReturn(ctx context.Context, issue ci.Issue, fix ci.Fix) error {
	if w.config.Observe {
		return nil
	}
	if _, err := w.say(ctx, issue.Number, fix.Signature+fix.Commit, render.Returned(fix)); err != nil {
		return err
	}
	if !issue.Open {
		if err := w.Forge.SetIssueOpen(ctx, w.repo.Repo, issue.Number, true); err != nil && !final(err) {
			return err
		}
	}
	fix.Announced = true
	return w.changeFixes(ctx, func(tx store.Tx) error { return tx.SaveFix(ctx, w.repo.ID, fix) })
}

func (w *worker) changeFixes(ctx context.Context, change func(store.Tx) error) error {
	return w.Store.Write(ctx, func(tx store.Tx) error {
		if err := change(tx); err != nil {
			return err
		}
		return w.wakeUmbrella(ctx, tx, false, 0)
	})
}

// takeFixed answers /mulligan fixed.
func (w *worker) takeFixed(ctx context.Context, request ci.Request) (answer, error) {
	signatures, err := w.signatures(ctx)
	if err != nil {
		return answer{}, err
	}
	named := func(name func(ci.Signature) string) int {
		return slices.IndexFunc(signatures, func(s ci.Signature) bool { return strings.EqualFold(name(s), request.Text) })
	}
	i := named(func(s ci.Signature) string { return s.ID })
	if i < 0 {
		i = named(func(s ci.Signature) string { return s.Label })
	}
	if i < 0 {
		return declined(render.NoSuchSignature(request.Text)), nil
	}
	ref := cmp.Or(request.Commit, w.repo.DefaultBranch)
	commit, err := w.Forge.Commit(ctx, w.repo.Repo, ref)
	if final(err) {
		return declined(render.NoSuchCommit(ref)), nil
	}
	fix := ci.Fix{Signature: signatures[i].ID, Commit: commit, By: request.Sender, At: w.Now(), Issue: signatures[i].Issue}
	return answer{state: ci.RequestDone, reply: render.FixNoted(fix), effect: func(tx store.Tx) error {
		return errors.Join(tx.SaveFix(ctx, w.repo.ID, fix), w.wakeUmbrella(ctx, tx, false, 0))
	}}, err
}
