package reconcile

import (
	"cmp"
	"context"
	"slices"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/policy"
	"github.com/mulligan-ci/mulligan/internal/render"
)

// soaks returns how far a pull request's latest soak has got, run by run. Its
// count outlives a push, to be compared with the next.
func (w *worker) soaks(ctx context.Context, pull ci.Pull, runs []ci.StoredRun) ([]render.Soak, error) {
	requests, err := w.Store.Requests(ctx, w.repo.ID, pull.Number)
	requests = slices.DeleteFunc(requests, func(q ci.Request) bool {
		return q.Verb != ci.Soak || (q.State != ci.RequestOpen && q.State != ci.RequestDone)
	})
	if err != nil || len(requests) == 0 {
		return nil, err
	}
	latest := requests[len(requests)-1]
	errands, err := w.Store.Errands(ctx, latest.ID)
	if err != nil {
		return nil, err
	}
	outdated := latest.Head != pull.Commit
	if pull.Commit = latest.Head; outdated {
		if runs, err = w.Store.RunsOfPull(ctx, w.repo.ID, pull); err != nil {
			return nil, err
		}
	}
	var soaks []render.Soak
	for _, errand := range errands {
		i := slices.IndexFunc(runs, func(run ci.StoredRun) bool { return run.RunID == errand.Run })
		if i < 0 {
			continue
		}
		reruns, err := w.Store.Reruns(ctx, w.repo.ID, errand.Run)
		if err != nil {
			return nil, err
		}
		soak := soakOf(&runs[i], errand, slices.DeleteFunc(reruns, func(r ci.Rerun) bool { return r.Request != errand.ID }))
		if outdated {
			soak.Jobs, soak.Ending = nil, cmp.Or(soak.Ending, &ci.Decision{Ruling: ci.Superseded})
		}
		soaks = append(soaks, soak)
	}
	return soaks, nil
}

func soakOf(run *ci.StoredRun, errand ci.Errand, reruns []ci.Rerun) render.Soak {
	soak := render.Soak{Run: run, Asked: errand.Count, Ending: errand.Ending}
	for _, attempt := range run.Attempts {
		if !policy.IsSoak(reruns, attempt.Number) || attempt.Result == ci.Running {
			continue
		}
		failed := slices.DeleteFunc(slices.Clone(run.Jobs), func(job ci.Job) bool {
			verdict := run.Judgements[job.Key].Verdict
			return job.Attempt != attempt.Number || job.Soft || run.Ignored[job.Key] || verdict == "" || verdict == ci.FollowOn
		})
		switch {
		case len(failed) > 0:
			soak.Ended, soak.Failed, soak.Jobs = soak.Ended+1, soak.Failed+1, append(soak.Jobs, failed...)
		case attempt.Result != ci.Aborted: // a cancelled run shows nothing
			soak.Ended++
		}
	}
	soak.Lower, soak.Upper = policy.Interval(soak.Failed, soak.Ended)
	return soak
}
