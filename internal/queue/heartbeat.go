package queue

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/mulligan-ci/mulligan/internal/store"
)

const forever = time.Duration(math.MaxInt64)

// tenure is the time for which a server may trust its leases.
type tenure struct {
	mu     sync.Mutex
	ctx    context.Context
	cancel context.CancelFunc
	timer  *time.Timer
}

// current returns a context that ends with the tenure, or nil without one.
func (t *tenure) current() context.Context {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx == nil || t.ctx.Err() != nil {
		return nil
	}
	return t.ctx
}

// renew extends the tenure or, if it has lapsed, begins another.
func (t *tenure) renew(length time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx == nil || !t.timer.Stop() || t.ctx.Err() != nil {
		t.ctx, t.cancel = context.WithCancel(context.Background())
	}
	t.timer = time.AfterFunc(length, t.cancel)
}

// lapse cancels all work in hand.
func (t *tenure) lapse() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cancel != nil {
		t.cancel()
	}
}

// keepBeating keeps this replica's leases, and frees those of dead ones.
func (q *Queue) keepBeating(ctx context.Context) {
	trouble := outage{log: q.Log, of: "the heartbeat"}
	for {
		err := q.beat(ctx)
		if ctx.Err() != nil {
			return
		}
		trouble.note(err)
		pause(ctx, q.Timing.Beat)
	}
}

func (q *Queue) beat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, q.Timing.Silence/3)
	defer cancel()
	sent := time.Now()
	var known bool
	var dead []string
	err := q.Store.Write(ctx, func(tx store.Tx) (err error) {
		if known, err = tx.Beat(ctx, q.id); err == nil {
			dead, err = tx.ForgetSilent(ctx, q.Timing.Silence)
		}
		return err
	})
	if err != nil {
		return err
	}
	if !known {
		q.tenure.lapse()
		defer q.Poke()
	}
	// Our work stops well before the others would take it over.
	q.tenure.renew(q.Timing.Silence*2/3 - time.Since(sent))
	if err := q.freeOrphans(ctx); err != nil {
		return err
	}
	return q.dropWakeUps(ctx, dead)
}

// freeOrphans makes the work of dead servers due again.
func (q *Queue) freeOrphans(ctx context.Context) error {
	tasks, err := q.Store.Orphans(ctx)
	if err != nil {
		return err
	}
	releases := make([]*release, len(tasks))
	for i, task := range tasks {
		releases[i] = crashed(task, q.Now(), 0)
	}
	if err := q.save(ctx, releases); err != nil {
		return err
	}
	for _, r := range releases {
		q.report(store.WithTask(ctx, r.task), r, errServerDied, 0)
	}
	return nil
}
