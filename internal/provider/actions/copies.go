package actions

import (
	"slices"
	"time"

	gh "github.com/google/go-github/v60/github"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// executions are the times that jobs really ran. A re-run lists every job that
// it did not repeat once more, under a new id, and those copies add nothing.
type executions []*execution

type execution struct {
	ci.Job
	check int64 // the id of its check run
}

// likeness is what a copy shares with its original.
type likeness struct {
	name, runner      string
	result            ci.Result
	started, finished int64
}

func likenessOf(job ci.Job) likeness {
	if job.Result == ci.Success {
		job.Runner = "" // nothing promises that a copy keeps it, and a pass is seldom repeated
	}
	return likeness{job.Name, job.Runner, job.Result, job.Started.UnixMilli(), job.Finished.UnixMilli()}
}

// add takes in the next attempt's listing. Of the attempt it needs the number,
// whether it is running or green, and its start if that is known.
func (all *executions) add(attempt ci.Attempt, listed []*gh.WorkflowJob) {
	fresh := make([]*execution, len(listed))
	names := map[string]bool{}
	for i, job := range listed {
		fresh[i] = executionOf(job, attempt.Number)
		names[job.GetName()] = true
	}
	originals := all.originals(attempt, listed, fresh)

	// A job that an ended attempt doesn't list at all was left as it was.
	for _, e := range *all {
		stands := attempt.Result.Red() || attempt.Result == ci.Success && !e.Result.Red()
		if e.LastAttempt == attempt.Number-1 && !names[e.Name] && stands {
			e.LastAttempt = attempt.Number
		}
	}
	for i, original := range originals {
		if original == nil {
			*all = append(*all, fresh[i])
			continue
		}
		original.LastAttempt = attempt.Number
		original.setRef(listed[i].GetID())
	}
}

// originals returns, for each listed job, the execution that it is a copy of.
func (all executions) originals(attempt ci.Attempt, listed []*gh.WorkflowJob, fresh []*execution) []*execution {
	standing := map[likeness][]*execution{}
	for _, e := range all {
		if e.LastAttempt == attempt.Number-1 && e.Result != ci.Running {
			standing[likenessOf(e.Job)] = append(standing[likenessOf(e.Job)], e)
		}
	}
	originals := make([]*execution, len(fresh))
	var firstStart time.Time
	for i, e := range fresh {
		like := likenessOf(e.Job)
		if twins := standing[like]; len(twins) > 0 {
			originals[i], standing[like] = twins[0], twins[1:]
		} else {
			firstStart = earliest(firstStart, e.Started)
		}
	}
	if attempt.Started.IsZero() {
		attempt.Started = firstStart
	}

	// Times are whole seconds, so a very quick repetition is a twin too.
	for i, e := range fresh {
		older := e.Started.Before(listed[i].GetCreatedAt().Time) || e.Started.Before(attempt.Started)
		if instant := !e.Finished.After(e.Started); !older && (e.Result.Red() || !instant) {
			originals[i] = nil
		}
	}
	if attempt.Result != ci.Running && !slices.Contains(originals, nil) {
		// Something was repeated: the failures, or without any, the whole run.
		anyRed := slices.ContainsFunc(fresh, func(e *execution) bool { return e.Result.Red() })
		for i, e := range fresh {
			if e.Result.Red() || !anyRed {
				originals[i] = nil
			}
		}
	}
	return originals
}
