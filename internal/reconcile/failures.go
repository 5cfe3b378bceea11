package reconcile

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

const (
	logsAtOnce = 4
	// A log that is 404 is asked for during logPatience. One that can't be read
	// is reported after unreadableGrace, and asked for until unreadablePatience.
	logPatience        = 55 * time.Second
	unreadableGrace    = 10 * time.Second
	unreadablePatience = time.Hour
)

type readingKey struct {
	repo       int64
	run        ci.RunID
	job, rules string
}

func (w *worker) readingKey(o *observation, job, rules string) readingKey {
	return readingKey{w.repo.ID, o.RunID, job, rules}
}

// readFailures gives every red job a reading, and says when to try again for
// those whose log has not come.
func (w *worker) readFailures(ctx context.Context, o *observation) error {
	rules := w.rules()
	unread := slices.DeleteFunc(slices.Clone(o.Jobs), func(job ci.Job) bool { return !w.wantsReading(o, job, rules) })
	if len(unread) > 0 {
		readings, err := w.readAll(ctx, o, unread, rules)
		if err != nil {
			return err
		}
		for i, job := range unread {
			if old := o.Readings[job.Key]; old.Log == ci.LogRead && readings[i].Log != ci.LogRead {
				old.Rules = rules // what it showed under the old rules is better than nothing
				readings[i] = old
			}
			o.Readings[job.Key] = readings[i]
		}
	}
	o.readAgain = time.Time{}
	for i, job := range o.Jobs {
		reading := o.Readings[job.Key]
		if job.Result.Red() && reading.Stop == ci.StoppedByTimeout {
			o.markTimedOut(i)
		}
		o.readAgain = sooner(o.readAgain, w.nextTry(o, job))
	}
	return nil
}

func (w *worker) wantsReading(o *observation, job ci.Job, rules string) bool {
	reading, read := o.Readings[job.Key]
	if w.source == ci.Audited {
		return job.Result.Red() && outdated(reading, rules)
	}
	return job.Result.Red() && (!read || !w.nextTry(o, job).IsZero() || (reading.Rules != rules && o.Current(job)))
}

// nextTry returns when to ask for a job's log again, or zero for never.
func (w *worker) nextTry(o *observation, job ci.Job) time.Time {
	reading, now := o.Readings[job.Key], w.Now()
	waited := now.Sub(reading.At)
	switch {
	case !job.Result.Red():
	case reading.Log == ci.LogAwaited:
		return now.Add(max(min(max(waited, 2*time.Second), logPatience-waited), time.Second))
	case reading.Log == ci.LogUnreadable && waited < unreadablePatience && o.Current(job) && !o.Foreign:
		return now.Add(clamp(waited/2, 5*time.Second, 5*time.Minute))
	}
	return time.Time{}
}

func (w *worker) readAll(ctx context.Context, o *observation, jobs []ci.Job, rules string) ([]ci.Reading, error) {
	reader, err := w.logReader(ctx, o)
	if err != nil {
		return nil, err
	}
	readings := make([]ci.Reading, len(jobs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(logsAtOnce)
	for i, job := range jobs {
		key := w.readingKey(o, job.Key, rules)
		var held bool
		if readings[i], held = w.unsaved.Get(key); held {
			continue
		}
		group.Go(func() (err error) {
			defer recoverAs(&err)
			readings[i], err = reader.read(ctx, job, ci.Reading{At: sooner(o.Readings[job.Key].At, w.Now()), Rules: rules})
			if err == nil && readings[i].Log == ci.LogRead {
				w.unsaved.Add(key, readings[i])
			}
			return err
		})
	}
	return readings, group.Wait()
}

// markTimedOut corrects a provider that calls a time-out a cancellation.
func (o *observation) markTimedOut(index int) {
	job := &o.Jobs[index]
	job.Result = ci.TimedOut
	for i, attempt := range o.Attempts {
		if attempt.Result == ci.Aborted && job.Attempt <= attempt.Number && attempt.Number <= job.LastAttempt && o.CancelledBy == "" {
			o.Attempts[i].Result = ci.TimedOut
		}
	}
}
