package reconcile

import (
	"context"
	"errors"
	"slices"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/policy"
	"github.com/mulligan-ci/mulligan/internal/render"
	"github.com/mulligan-ci/mulligan/internal/store"
)

// More failures than this at once are a broken build, not a lesson.
const maxLessons = 10

// takeLesson stores the failures of the jobs that a request names as signatures.
func (w *worker) takeLesson(ctx context.Context, request ci.Request, pull ci.Pull) (answer, error) {
	runs, err := w.judgedRuns(ctx, pull, request.Text)
	if err != nil {
		return answer{}, err
	}
	var names []string
	var lessons []render.Lesson
	var affected []ci.RunID
	picked := false
	for _, run := range runs {
		failed := latestFailures(run)
		for _, job := range failed {
			names = append(names, job.Name)
		}
		if len(failed) > 0 {
			affected = append(affected, run.RunID)
		}
		for _, job := range policy.Picked(failed, request.Text) {
			picked = true
			for _, failure := range teachable(run.Judgements[job.Key], request.Verdict) {
				if !slices.ContainsFunc(lessons, func(l render.Lesson) bool { return l.Failure.Fingerprint == failure.Fingerprint }) {
					lessons = append(lessons, render.Lesson{Signature: policy.Teach(failure.Fingerprint, request, w.Now()), Failure: failure, Secret: run.Secret})
				}
			}
		}
	}
	switch {
	case !picked:
		return declined(render.NoSuchJob(request.Text, names)), nil
	case len(lessons) == 0:
		return declined(render.NothingToTeach(request.Text)), nil
	case len(lessons) > maxLessons:
		return declined(render.TooMuchToTeach(request.Text, len(lessons), maxLessons)), nil
	}
	for i, lesson := range lessons {
		if lessons[i].Past, err = w.Store.CountFailures(ctx, w.repo.ID, lesson.Failure.Fingerprint, pull.Commit); err != nil {
			return answer{}, err
		}
	}
	return answer{state: ci.RequestDone, reply: render.Taught(lessons), effect: func(tx store.Tx) error {
		for _, lesson := range lessons {
			if err := tx.SaveFingerprint(ctx, w.repo.ID, lesson.Signature); err != nil {
				return err
			}
		}
		return errors.Join(w.wakeRuns(ctx, tx, affected), w.wakeUmbrella(ctx, tx, true, 0))
	}}, nil
}

// judgedRuns returns the runs of a pull request. If none has a failure of the
// named job, the command may have overtaken it, so it is looked for afresh.
func (w *worker) judgedRuns(ctx context.Context, pull ci.Pull, name string) ([]ci.StoredRun, error) {
	runs, err := w.Store.RunsOfPull(ctx, w.repo.ID, pull)
	if err != nil || slices.ContainsFunc(runs, func(run ci.StoredRun) bool { return len(policy.Picked(latestFailures(run), name)) > 0 }) {
		return runs, err
	}
	current, err := w.headRuns(ctx, pull, func(result ci.Result) bool { return result != ci.Success })
	if err != nil {
		return nil, err
	}
	for _, run := range current {
		if !slices.ContainsFunc(policy.Picked(run.Jobs, name), func(job ci.Job) bool { return job.Result.Red() }) {
			continue
		}
		o, err := w.observe(ctx, run.RunID)
		if _, onGitHub := w.provider(run.Provider).(ci.Catalog); err != nil && onGitHub && !errors.Is(err, errNeverRan) {
			return nil, err
		} else if err == nil {
			runs = append(slices.DeleteFunc(runs, func(stored ci.StoredRun) bool { return stored.RunID == run.RunID }), o.StoredRun)
		}
	}
	return runs, nil
}

// latestFailures returns each job's last failed execution, even if it has passed since.
func latestFailures(run ci.StoredRun) []ci.Job {
	judged := func(job ci.Job) bool { return run.Judgements[job.Key].Verdict != "" }
	return slices.DeleteFunc(slices.Clone(run.Jobs), func(job ci.Job) bool {
		return !judged(job) || slices.ContainsFunc(run.Jobs, func(other ci.Job) bool {
			return other.Name == job.Name && other.Attempt > job.Attempt && judged(other)
		})
	})
}

// teachable returns the failures that a lesson is about: those that don't have
// its verdict's kind yet or, failing that, all that can be recognised again.
func teachable(judgement ci.Judgement, taught ci.Verdict) []ci.Failure {
	known := slices.DeleteFunc(slices.Clone(judgement.Failures), func(f ci.Failure) bool {
		return f.Fingerprint == "" || f.Verdict == ci.Unknown
	})
	differing := slices.DeleteFunc(slices.Clone(known), func(f ci.Failure) bool {
		excused := f.Verdict.Transient() || f.Verdict == ci.Persistent
		return excused == taught.Transient()
	})
	if len(differing) == 0 {
		return known
	}
	return differing
}
