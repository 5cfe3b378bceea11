package queue

import (
	"context"
	"slices"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/store"
)

const (
	roundTimeout = 10 * time.Second
	// leastRound lets a burst of pokes share one round.
	leastRound = 5 * time.Millisecond
	// callAgain is how long a lease waits for a worker before its wake-up
	// counts as lost.
	callAgain = 2 * time.Second
)

// dispatch goes round until ctx ends. It alone takes and ends leases, so a
// round that the database refuses is simply made up for by a later one.
func (q *Queue) dispatch(ctx context.Context) {
	tick := time.NewTicker(q.Timing.Tick)
	defer tick.Stop()
	trouble := outage{log: q.Log, of: "the queue"}
	for ctx.Err() == nil {
		err := q.round(ctx)
		if ctx.Err() != nil {
			return
		}
		trouble.note(err)
		if err != nil {
			pause(ctx, 5*q.Timing.Tick)
		}
		pause(ctx, leastRound)
		select {
		case <-ctx.Done():
		case <-q.pokes:
		case <-tick.C:
		}
	}
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

func (q *Queue) round(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()
	for _, step := range []func(context.Context) error{q.releaseEnded, q.releaseStrays, q.leaseDue, q.callWorkers} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (q *Queue) releaseEnded(ctx context.Context) error {
	var ended []*release
	q.mu.Lock()
	for _, l := range q.held {
		if l.release != nil {
			ended = append(ended, l.release)
		}
	}
	q.mu.Unlock()
	if err := q.save(ctx, ended); err != nil {
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, r := range ended {
		delete(q.held, r.task.Subject)
	}
	return nil
}

// releaseStrays hands back leases whose commit went through although it
// seemed to fail.
func (q *Queue) releaseStrays(ctx context.Context) error {
	if !q.unsure {
		return nil
	}
	tasks, err := q.Store.Leases(ctx, q.id)
	if err != nil {
		return err
	}
	var strays []*release
	inHand := q.load()
	for _, task := range tasks {
		if !inHand.subjects[task.Subject] {
			strays = append(strays, interrupted(task, q.Now()))
		}
	}
	err = q.save(ctx, strays)
	q.unsure = err != nil
	return err
}

func (q *Queue) save(ctx context.Context, releases []*release) error {
	if len(releases) == 0 {
		return nil
	}
	return q.Store.Write(ctx, func(tx store.Tx) error {
		for _, r := range releases {
			if err := r.save(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	})
}

func (q *Queue) leaseDue(ctx context.Context) error {
	tenure, now := q.tenure.current(), q.Now()
	if tenure == nil {
		return nil
	}
	chosen, err := q.choose(ctx, now)
	if err != nil || len(chosen) == 0 {
		return err
	}
	var leased []store.Task
	err = q.Store.Write(ctx, func(tx store.Tx) error {
		leased = nil
		for _, subject := range chosen {
			task, ours, err := tx.Lease(ctx, subject, q.id, now)
			if err != nil {
				return err
			}
			if ours {
				leased = append(leased, task)
			}
		}
		return nil
	})
	if err != nil {
		q.unsure = true
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, task := range leased {
		q.held[task.Subject] = &lease{task: task, tenure: tenure}
	}
	return nil
}

// choose returns the due subjects that there is room for.
func (q *Queue) choose(ctx context.Context, now time.Time) ([]ci.Subject, error) {
	lanes, err := q.Store.DueLanes(ctx, now)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(lanes, func(a, b string) int { return classOf(a).rank - classOf(b).rank })
	inHand := q.load()
	var chosen []ci.Subject
	for _, lane := range lanes {
		if !inHand.hasRoom(lane) {
			continue
		}
		tasks, err := q.Store.Due(ctx, lane, now, 2*classOf(lane).width)
		if err != nil {
			return nil, err
		}
		for _, task := range tasks {
			if inHand.admits(task) {
				inHand.add(task)
				chosen = append(chosen, task.Subject)
			}
		}
	}
	return chosen, nil
}

func (q *Queue) load() *load {
	q.mu.Lock()
	defer q.mu.Unlock()
	inHand := newLoad()
	for _, l := range q.held {
		inHand.add(l.task)
	}
	return inHand
}

// callWorkers enqueues a wake-up for each lease that waits for a worker.
func (q *Queue) callWorkers(ctx context.Context) error {
	var waiting []ci.Subject
	q.mu.Lock()
	for subject, l := range q.held {
		if !l.started && time.Since(l.called) > callAgain {
			l.called = time.Now()
			waiting = append(waiting, subject)
		}
	}
	q.mu.Unlock()
	if len(waiting) == 0 {
		return nil
	}
	return q.enqueue(ctx, waiting)
}
