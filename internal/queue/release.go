package queue

import (
	"context"
	"time"

	"github.com/mulligan-ci/mulligan/internal/store"
)

// Ending is how one go at a subject ended.
type Ending string

// The endings, as metrics spell them.
const (
	Done        Ending = "done"
	Throttled   Ending = "throttled"
	Interrupted Ending = "interrupted" // by a stop, or a lost heartbeat
	Failed      Ending = "failed"
	Crashed     Ending = "crashed" // it panicked, or its server died
	SetAside    Ending = "set_aside"
)

const (
	firstBackOff = time.Second
	lastBackOff  = 25 * time.Second
	maxFailures  = 24 // about eight minutes of trying
	maxCrashes   = 10

	// What is set aside comes back by itself, so that an outage loses nothing.
	pauseAfterFailures = 10 * time.Minute
	pauseAfterCrashes  = time.Hour
)

// release is what to save when a lease ends. Unless the work is done, it is
// due again at latest. A wake that came during the work brings that forward,
// but only to earliest: work that wakes itself and then fails must not spin.
type release struct {
	task             store.Task
	ending           Ending
	earliest, latest time.Time
}

func (r *release) save(ctx context.Context, tx store.Tx) error {
	if r.ending == Done {
		return tx.Finish(ctx, r.task)
	}
	return tx.Postpone(ctx, r.task, r.earliest, r.latest)
}

func interrupted(task store.Task, now time.Time) *release {
	return &release{task, Interrupted, now, now}
}

func throttled(task store.Task, began, until time.Time) *release {
	task.Crashes = 0
	soon := began.Add(firstBackOff)
	switch {
	case !until.After(began):
		return &release{task, Throttled, soon, soon}
	case until.Before(soon):
		return &release{task, Throttled, until, until}
	default:
		return &release{task, Throttled, soon, until}
	}
}

func failed(task store.Task, now time.Time) *release {
	task.Failures, task.Crashes = task.Failures+1, 0
	again := now.Add(backOff(task.Failures))
	if task.SetAside = task.Failures >= maxFailures; task.SetAside {
		return &release{task, SetAside, again, now.Add(pauseAfterFailures)}
	}
	return &release{task, Failed, again, again}
}

func crashed(task store.Task, now time.Time, wait time.Duration) *release {
	task.Crashes++
	again := now.Add(wait)
	if task.Crashes >= maxCrashes {
		task.SetAside = true
		return &release{task, SetAside, now.Add(lastBackOff), now.Add(pauseAfterCrashes)}
	}
	return &release{task, Crashed, again, again}
}

// backOff is the wait after the nth failure in a row.
func backOff(n int) time.Duration { return min(firstBackOff<<min(n-1, 8), lastBackOff) }
