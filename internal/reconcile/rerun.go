package reconcile

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mulligan-ci/mulligan/classifier"
	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/policy"
	"github.com/mulligan-ci/mulligan/internal/store"
)

const (
	// How long a call with no clear answer gets to show in the run: before it
	// is made again, and before one that can't be repeated is given up.
	showPatience  = 2 * time.Second
	blindPatience = 2 * time.Minute
)

// check reads afresh all that could make a re-run harmful. It is put off until
// one is wanted, since it costs calls.
func (w *worker) check(ctx context.Context, o *observation) (err error) {
	configText := w.repo.Config.Text
	if err := w.readConfig(ctx); err != nil {
		return err
	}
	if err := w.findPull(ctx, o, true); err != nil {
		return err
	}
	if w.repo.Config.Text != configText {
		if err := w.assess(ctx, o); err != nil {
			return err
		}
	}
	if err := w.checkTag(ctx, o); missing(err) {
		o.Trigger = ci.Tag // it is gone, and this is the guess that re-runs nothing
	} else if err != nil {
		return err
	}
	o.checked = true
	if _, outside := o.provider.(ci.Outside); outside && o.pull != nil {
		return nil // its head says enough
	}
	o.superseded, err = o.provider.Superseded(ctx, w.repo.Repo, o.Run)
	if !final(err) {
		return err
	}
	if o.pull != nil {
		return nil // its head says enough
	}
	head, err := w.Forge.Commit(ctx, w.repo.Repo, o.Branch)
	if o.superseded = head != o.Commit; final(err) {
		return nil
	}
	return err
}

// checkTag finds out whether a push was that of a tag, which a run doesn't say.
func (w *worker) checkTag(ctx context.Context, o *observation) error {
	if _, onGitHub := o.provider.(ci.Catalog); !onGitHub || o.Trigger != ci.Push || o.OnDefault || o.pull != nil {
		return nil
	}
	tag, err := w.Forge.IsTag(ctx, w.repo.Repo, o.Branch)
	if tag {
		o.Trigger = ci.Tag
	}
	return err
}

// send makes the call that an intent stands for, and stores the answer.
func (w *worker) send(ctx context.Context, o *observation, intent ci.Rerun) error {
	answer := o.provider.Rerun(ctx, w.repo.Repo, o.Run, intent.Target)
	if answer != nil && !final(answer) && !postponed(answer) && !errors.Is(answer, ci.ErrBusy) {
		return fmt.Errorf("a re-run got no clear answer: %w", answer) // settleIntent finds out
	}
	ctx, cancel := toStoreAnswer(ctx)
	defer cancel()
	err := w.Store.Write(ctx, func(tx store.Tx) error {
		switch {
		case answer == nil:
			intent.State = ci.RerunSent
		case final(answer):
			intent.State, intent.Decision = ci.RerunRefused, ci.Decision{Ruling: ci.Refused, Detail: reasonOf(answer)}
		default:
			return w.withdraw(ctx, tx, o, intent)
		}
		return w.answered(ctx, tx, o, intent)
	})
	switch {
	case err != nil:
		return err
	case answer == nil:
		w.countRerun(ctx, intent)
	case final(answer):
		w.Log.WarnContext(ctx, "a re-run was refused", "repository", w.repo.FullName(), "error", answer)
	default:
		return answer
	}
	return nil
}

func reasonOf(err error) string {
	if refusal := new(ci.Refusal); errors.As(err, &refusal) {
		return classifier.Redact(refusal.Reason)
	}
	return "The service no longer has the run."
}

func (w *worker) countRerun(ctx context.Context, intent ci.Rerun) {
	w.Metrics.Rerun(string(intent.Cause))
	w.Log.InfoContext(ctx, "re-run started", "repository", w.repo.FullName(), "attempt", intent.Attempt, "cause", intent.Cause)
}

// withdraw forgets an intent that started nothing, which frees its budget.
func (w *worker) withdraw(ctx context.Context, tx store.Tx, o *observation, intent ci.Rerun) error {
	if err := tx.DeleteRerun(ctx, intent.ID); err != nil {
		return err
	}
	o.was.Decisions[intent.Attempt] = ci.Decision{Ruling: ci.StillGoing}
	return tx.SaveDecision(ctx, w.repo.ID, o.RunID, intent.Attempt, o.was.Decisions[intent.Attempt])
}

func (w *worker) answered(ctx context.Context, tx store.Tx, o *observation, intent ci.Rerun) error {
	if err := tx.UpdateRerun(ctx, intent); err != nil {
		return err
	}
	if o.Pull != 0 {
		if err := tx.Wake(ctx, w.issueSubject(ci.KindComment, o.Pull), w.Now()); err != nil {
			return err
		}
	}
	if intent.State == ci.RerunSent && len(intent.Pending) == 0 {
		return w.watch(ctx, tx, o.provider, watched{o.RunID, ci.Running, intent.Decision, w.Now()})
	}
	// The next job of a series may go at once, and a refusal ends an errand.
	if err := tx.SaveDecision(ctx, w.repo.ID, o.RunID, intent.Attempt, intent.Decision); err != nil {
		return err
	}
	return tx.Wake(ctx, w.runSubject(o.RunID), w.Now())
}

// settleIntent finds out what became of a call whose answer was never stored,
// after a time-out, a 5xx or a crash.
func (w *worker) settleIntent(ctx context.Context, o *observation) error {
	reruns, err := w.Store.Reruns(ctx, w.repo.ID, o.RunID)
	if err != nil || len(reruns) == 0 || reruns[len(reruns)-1].State != ci.RerunSending {
		return err
	}
	intent := reruns[len(reruns)-1]
	switch waited := w.Now().Sub(intent.Created); {
	case policy.TookEffect(intent, o.Run):
		intent.State = ci.RerunSent
		w.countRerun(ctx, intent)
	case intent.Target.Blind && waited < blindPatience:
		o.readAgain = sooner(o.readAgain, w.Now().Add(clamp(waited/2, showPatience, 15*time.Second)))
		return nil
	case intent.Target.Blind:
		intent.State, intent.Decision = ci.RerunUnsure, ci.Decision{Ruling: ci.Unsure}
	case waited < showPatience:
		return &ci.Throttled{Until: intent.Created.Add(showPatience)}
	default:
		return w.Store.Write(ctx, func(tx store.Tx) error { return w.withdraw(ctx, tx, o, intent) })
	}
	return w.Store.Write(ctx, func(tx store.Tx) error { return tx.UpdateRerun(ctx, intent) })
}
