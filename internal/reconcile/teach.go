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
	runs, err := w.Store.RunsOfPull(ctx, w.repo.ID, pull)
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
