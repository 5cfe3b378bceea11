// Package queue has subjects worked on when they are due: each by one worker at
// a time, at least once after each wake, and whatever becomes of the process.
//
// The subjects table is the truth. A dispatcher leases what is due and hands it
// to River's workers, so a River job is a mere wake-up that may be lost or
// doubled without harm.
package queue

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/store"
)

// Timing is how long the queue waits for things, in real time.
type Timing struct {
	Tick    time.Duration // between looks for work that time or another process made due
	Beat    time.Duration // between a replica's heartbeats
	Silence time.Duration // after which a replica counts as dead
	Drain   time.Duration // for work in hand to end, at a stop
}

// DefaultTiming frees a dead replica's work within 17 seconds, and drains
// within the 10 that container runtimes allow.
var DefaultTiming = Timing{Tick: 100 * time.Millisecond, Beat: 2 * time.Second, Silence: 15 * time.Second, Drain: 6 * time.Second}

// Options are a queue's parts.
type Options struct {
	Store *store.Store
	Pool  *sql.DB // the store's writer, for River's own tables
	// Shared says that the database is PostgreSQL, which other servers may use
	// too. Otherwise the caller holds the Lock.
	Shared bool
	// Work does one subject. After a *ci.Throttled it is called again when
	// that allows, and after any other error with a back-off.
	Work   func(context.Context, ci.Subject) error
	Ended  func(ci.Kind, Ending, time.Duration) // for metrics
	Now    func() time.Time
	Log    *slog.Logger
	Timing Timing
}

// Queue is one server's part in the work.
type Queue struct {
	Options
	id     string // the holder of its leases, and the name of its River queue
	river  *river.Client[*sql.Tx]
	tenure tenure
	pokes  chan struct{}

	mu   sync.Mutex
	held map[ci.Subject]*lease

	// unsure is set, for the dispatcher alone, while the database may hold
	// leases of ours that held does not.
	unsure bool
}

// lease is a task in this server's hands.
type lease struct {
	task    store.Task
	tenure  context.Context // ends when the lease may have been lost
	called  time.Time       // when a worker was last asked for
	started bool
	release *release // set when the work has ended
}

// New prepares the queue's tables.
func New(ctx context.Context, options Options) (*Queue, error) {
	q := &Queue{Options: options, id: "sole", pokes: make(chan struct{}, 1), held: map[ci.Subject]*lease{}}
	if q.Shared {
		q.id = strings.ToLower(rand.Text())
	}
	if err := q.setUpRiver(ctx); err != nil {
		return nil, fmt.Errorf("set up the queue: %w", err)
	}
	return q, nil
}

// Poke says that work may have become due. It never waits.
func (q *Queue) Poke() {
	select {
	case q.pokes <- struct{}{}:
	default:
	}
}

// Run works until ctx ends, and then drains: work in hand gets some time to
// end, and what has not is left due for the next server.
func (q *Queue) Run(ctx context.Context) error {
	lasting, stop := context.WithCancel(context.WithoutCancel(ctx))
	var background sync.WaitGroup
	defer background.Wait()
	defer stop()

	if q.Shared {
		background.Go(func() { q.keepBeating(lasting) })
	} else if err := q.takeOver(lasting); err != nil {
		return fmt.Errorf("recover unfinished work: %w", err)
	}
	if err := q.river.Start(lasting); err != nil {
		return fmt.Errorf("start the queue: %w", err)
	}
	q.dispatch(ctx)
	if err := q.drain(lasting); err != nil {
		q.Log.Warn("stopped without handing back all work; the next server will recover it", "error", err)
	}
	return nil
}

// takeOver frees the leases of this file's last server.
func (q *Queue) takeOver(ctx context.Context) error {
	q.tenure.renew(forever)
	return q.freeOrphans(ctx)
}

func (q *Queue) drain(ctx context.Context) error {
	const lastSteps = 1500 * time.Millisecond
	cancelWork := time.AfterFunc(q.Timing.Drain, q.tenure.lapse)
	defer cancelWork.Stop()
	stopping, cancel := context.WithTimeout(ctx, q.Timing.Drain+lastSteps)
	defer cancel()
	stopErr := q.river.Stop(stopping)

	q.mu.Lock()
	for _, l := range q.held {
		if !l.started {
			l.started, l.release = true, interrupted(l.task, q.Now())
		}
	}
	q.mu.Unlock()
	releasing, cancel := context.WithTimeout(ctx, lastSteps)
	defer cancel()
	return errors.Join(stopErr, q.releaseEnded(releasing), q.releaseStrays(releasing))
}
