package queue

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/store"
)

var (
	errPanic      = errors.New("panic")
	errServerDied = errors.New("its server died")
)

// work answers a wake-up, unless no lease waits for it.
func (q *Queue) work(ctx context.Context, subject ci.Subject) {
	l := q.start(subject)
	if l == nil {
		return
	}
	ctx, cancel := context.WithCancel(store.WithTask(ctx, l.task))
	defer cancel()
	defer context.AfterFunc(l.tenure, cancel)()

	began, clock := q.Now(), time.Now()
	err := l.tenure.Err()
	if err == nil {
		err = q.guardedWork(ctx, subject)
	}
	r := l.releaseAfter(err, began, q.Now())
	q.report(ctx, r, err, time.Since(clock))

	q.mu.Lock()
	l.release = r
	q.mu.Unlock()
	q.Poke()
}

func (q *Queue) start(subject ci.Subject) *lease {
	q.mu.Lock()
	defer q.mu.Unlock()
	l := q.held[subject]
	if l == nil || l.started {
		return nil
	}
	l.started = true
	return l
}

func (q *Queue) guardedWork(ctx context.Context, subject ci.Subject) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v\n%s", errPanic, cause, debug.Stack())
		}
	}()
	return q.Work(ctx, subject)
}

func (l *lease) releaseAfter(err error, began, now time.Time) *release {
	var limit *ci.Throttled
	switch {
	case err == nil:
		return &release{task: l.task, ending: Done}
	case errors.Is(err, errPanic):
		return crashed(l.task, now, backOff(l.task.Crashes+1))
	case errors.As(err, &limit):
		return throttled(l.task, began, limit.Until)
	case l.tenure.Err() != nil:
		return interrupted(l.task, now)
	default:
		return failed(l.task, now)
	}
}

func (q *Queue) report(ctx context.Context, r *release, err error, took time.Duration) {
	q.Ended(r.task.Kind, r.ending, took)
	tries := r.task.Failures + r.task.Crashes
	switch r.ending {
	case SetAside:
		q.Log.ErrorContext(ctx, "work keeps failing, and is set aside", "tries", tries, "until", r.latest, "error", err)
	case Failed, Crashed:
		q.Log.WarnContext(ctx, "work failed, and will be tried again", "tries", tries, "at", r.latest, "error", err)
	case Throttled:
		q.Log.DebugContext(ctx, "work is postponed by a rate limit", "until", r.latest)
	default:
		q.Log.DebugContext(ctx, "work ended", "ending", r.ending, "took", took)
	}
}
