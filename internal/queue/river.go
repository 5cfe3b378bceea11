package queue

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/store"
)

const (
	// workTimeout is a last resort. It leaves time to read several logs of the
	// greatest size.
	workTimeout = 30 * time.Minute
	keepJobs    = time.Minute
)

// wakeUp asks for a worker for a subject that this server has leased.
type wakeUp struct {
	Subject ci.Subject `json:"subject"`
}

func (wakeUp) Kind() string { return "wake_up" }

// ownQueue is a driver for a client that works only the jobs that it inserts.
// Without a listener River hands those to its workers at once, and needs no
// connection or polling for notifications.
type ownQueue struct{ riverdriver.Driver[*sql.Tx] }

func (ownQueue) SupportsListener() bool     { return false }
func (ownQueue) SupportsListenNotify() bool { return false }

func (q *Queue) setUpRiver(ctx context.Context) error {
	driver := ownQueue{riversqlite.New(q.Pool)}
	if q.Shared {
		driver = ownQueue{riverdatabasesql.New(q.Pool)}
	}
	log := slog.New(riverLog{q.Log.Handler()})
	if err := q.migrateRiver(ctx, driver, log); err != nil {
		return err
	}
	handlers := river.NewWorkers()
	river.AddWorker(handlers, river.WorkFunc(func(ctx context.Context, job *river.Job[wakeUp]) error {
		q.work(ctx, job.Args.Subject)
		return nil
	}))
	var err error
	q.river, err = river.NewClient[*sql.Tx](driver, &river.Config{
		Queues:                      map[string]river.QueueConfig{q.id: {MaxWorkers: 2 * workers}},
		Workers:                     handlers,
		FetchCooldown:               10 * time.Millisecond,
		JobTimeout:                  workTimeout,
		MaxAttempts:                 1,
		CancelledJobRetentionPeriod: keepJobs,
		CompletedJobRetentionPeriod: keepJobs,
		DiscardedJobRetentionPeriod: keepJobs,
		ReindexerSchedule:           river.NeverSchedule(),
		Logger:                      log,
	})
	return err
}

func (q *Queue) migrateRiver(ctx context.Context, driver riverdriver.Driver[*sql.Tx], log *slog.Logger) error {
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: log})
	if err != nil {
		return err
	}
	migrate := func() error {
		_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	}
	if !q.Shared {
		return migrate()
	}
	return q.Store.Write(ctx, func(tx store.Tx) error {
		if err := tx.LockSetup(ctx); err != nil {
			return err
		}
		return migrate()
	})
}

func (q *Queue) enqueue(ctx context.Context, subjects []ci.Subject) error {
	jobs := make([]river.InsertManyParams, len(subjects))
	for i, subject := range subjects {
		jobs[i] = river.InsertManyParams{Args: wakeUp{subject}, InsertOpts: &river.InsertOpts{Queue: q.id}}
	}
	_, err := q.river.InsertMany(ctx, jobs)
	return err
}

// dropWakeUps deletes the jobs that dead replicas left in their queues.
func (q *Queue) dropWakeUps(ctx context.Context, servers []string) error {
	if len(servers) == 0 {
		return nil
	}
	_, err := q.river.JobDeleteMany(ctx, river.NewJobDeleteManyParams().Queues(servers...))
	return err
}
