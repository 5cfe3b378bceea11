package reconcile

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/config"
	"github.com/mulligan-ci/mulligan/internal/policy"
	"github.com/mulligan-ci/mulligan/internal/render"
)

// comment brings a pull request's comment up to date, from the stored rows.
func (w *worker) comment(ctx context.Context, number int) error {
	if err := w.readConfigIfOld(ctx); err != nil || w.config.Observe {
		return err
	}
	post, err := w.Store.Post(ctx, w.repo.ID, ci.CommentPost(number))
	if err != nil {
		return err
	}
	seen, found, err := w.Store.Pull(ctx, w.repo.ID, number)
	if err != nil || !found {
		return err
	}
	view, err := w.commentView(ctx, seen.Pull)
	if err == nil && seen.Seen.IsZero() && (post.State != "" || w.worthAComment(view)) {
		// All we have of it came by webhook, and those arrive in any order.
		if seen.Pull, err = w.readPull(ctx, number); missing(err) {
			return nil
		} else if err == nil {
			view, err = w.commentView(ctx, seen.Pull)
		}
	}
	if err != nil || (view.AwaitsLog && len(view.Failed) == 0) || (w.config.Comment == config.CommentNever && !soaksHead(view)) {
		return err
	}
	post, err = w.publish(ctx, draft{
		thread: number, key: post.Key, marker: render.CommentMarker, text: render.PullComment(view), start: seen.Open && w.worthAComment(view),
	})
	if err == nil && post.State == ci.PostDoubtful {
		return w.wake(ctx, w.issueSubject(ci.KindComment, number), w.Now().Add(twinPatience))
	}
	return err
}

func soaksHead(view render.Comment) bool {
	return len(view.Soaks) > 0 && view.Soaks[0].Run.Commit == view.Commit
}

func (w *worker) worthAComment(view render.Comment) bool {
	return soaksHead(view) || slices.ContainsFunc(view.Failed, func(f render.FailedJob) bool {
		excused := f.Judgement.Verdict.Excused() || f.Judgement.Verdict == ci.Persistent
		switch {
		case f.Job.Soft:
			return false
		case w.config.Comment == config.CommentExcused:
			return excused
		}
		return excused || !f.Run.Foreign || f.Run.Provider == unreachableName
	})
}

func (w *worker) commentView(ctx context.Context, pull ci.Pull) (view render.Comment, err error) {
	view = render.Comment{Commit: pull.Commit, Base: pull.BaseBranch, Config: w.repo.Config}
	runs, err := w.Store.RunsOfPull(ctx, w.repo.ID, pull)
	if err != nil {
		return view, err
	}
	runs = latestOfEach(withoutOldQueueRuns(runs), func(run ci.StoredRun) ci.Run { return run.Run })
	view.Ended = len(runs) > 0 && !slices.ContainsFunc(runs, func(run ci.StoredRun) bool { return run.Latest().Result == ci.Running })
	for i := range runs {
		for _, job := range runs[i].Jobs {
			if w.config.Ignore.Match(job.Name) {
				continue
			}
			view.AwaitsLog = view.AwaitsLog || runs[i].Readings[job.Key].Log == ci.LogAwaited
			if failed, shown := failedJob(&runs[i], job); shown {
				view.Failed = append(view.Failed, failed)
			}
		}
	}
	slices.SortStableFunc(view.Failed, func(a, b render.FailedJob) int {
		return cmp.Or(policy.Gravity(b.Judgement.Verdict)-policy.Gravity(a.Judgement.Verdict), cmp.Compare(a.Run.Workflow, b.Run.Workflow))
	})
	if view.Known, err = w.known(ctx, view.Failed); err != nil {
		return view, err
	}
	view.Soaks, err = w.soaks(ctx, pull, runs)
	return view, err
}

// withoutOldQueueRuns drops the turns in a merge queue that came before the head's own runs.
func withoutOldQueueRuns(runs []ci.StoredRun) []ci.StoredRun {
	var pushed time.Time
	for _, run := range runs {
		if run.Trigger != ci.MergeQueue {
			pushed = sooner(pushed, run.Attempts[0].Started)
		}
	}
	return slices.DeleteFunc(runs, func(run ci.StoredRun) bool {
		return run.Trigger == ci.MergeQueue && run.Attempts[0].Started.Before(pushed)
	})
}

// failedJob follows an execution through the later attempts. A failure that
// the next one repeated is shown by that one.
func failedJob(run *ci.StoredRun, job ci.Job) (_ render.FailedJob, shown bool) {
	failed := render.FailedJob{Run: run, Job: job, Reading: run.Readings[job.Key], Judgement: run.Judgements[job.Key]}
	if failed.Judgement.Verdict == "" {
		return failed, false
	}
	last := job
	for next, ranAgain := run.Next(job); ranAgain; next, ranAgain = run.Next(next) {
		last = next
		switch judgement := run.Judgements[next.Key]; {
		case next.Result == ci.Success:
			failed.Fate = render.PassedSince
			return failed, true
		case judgement.Verdict == "":
		case failed.Fate == render.Standing && judgement.Cause().Fingerprint == failed.Judgement.Cause().Fingerprint:
			return failed, false
		default:
			failed.Fate = render.FailedOtherwise
		}
	}
	if failed.Fate == render.Standing && !run.Current(last) {
		if failed.Fate = render.RunningAgain; run.Latest().Result != ci.Running {
			failed.Fate = render.FailedOtherwise // it was skipped the next time
		}
	}
	return failed, true
}

// known returns the signatures behind the failures, with their records.
func (w *worker) known(ctx context.Context, failed []render.FailedJob) (map[string]render.Known, error) {
	known := map[string]render.Known{}
	if len(failed) == 0 {
		return known, nil
	}
	all, err := w.Store.Signatures(ctx, w.repo.ID)
	if err != nil {
		return nil, err
	}
	signatures := policy.Index(all)
	for _, job := range failed {
		for _, failure := range job.Judgement.Failures {
			entry := render.Known{Signature: signatures.ByID(failure.Signature)}
			if _, done := known[entry.ID]; done || entry.ID == "" {
				continue
			}
			if entry.Standing, err = w.standing(ctx, w.Store.Reader, entry.Signature); err != nil {
				return nil, err
			}
			if entry.Origin == ci.Learned {
				recoveries, err := w.Store.Recoveries(ctx, w.repo.ID, entry.Fingerprint, w.Now().Add(-policy.Memory))
				if err != nil {
					return nil, err
				}
				entry.Witnesses = policy.Witnesses(recoveries)
			}
			known[entry.ID] = entry
		}
	}
	return known, nil
}
