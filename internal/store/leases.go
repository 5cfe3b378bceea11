package store

import (
	"context"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// Task is a subject, with what the queue knows of it.
type Task struct {
	ci.Subject
	Lane     string
	Holder   string
	Delivery string // the last one that woke it
	Failures int
	Crashes  int
	SetAside bool
}

type taskKey struct{}

// WithTask returns the context for the work on a task.
func WithTask(ctx context.Context, task Task) context.Context {
	return context.WithValue(ctx, taskKey{}, task)
}

// TaskOf undoes WithTask.
func TaskOf(ctx context.Context) (Task, bool) {
	task, ok := ctx.Value(taskKey{}).(Task)
	return task, ok
}

const (
	taskColumns = `kind, repo_id, key, lane, holder, delivery_id, failures, crashes, set_aside`
	isSubject   = `kind = $1 AND repo_id = $2 AND key = $3`
)

func taskFields(t *Task) []any {
	return []any{&t.Kind, &t.Repo, &t.Key, &t.Lane, &t.Holder, &t.Delivery, &t.Failures, &t.Crashes, &t.SetAside}
}

// DueLanes returns the lanes in which work waits, the longest wait first. It
// hops from lane to lane in the index, so a long backlog costs it nothing.
func (r Reader) DueLanes(ctx context.Context, now time.Time) ([]string, error) {
	_, some, err := first(ctx, r, itself[int], `SELECT 1 FROM subjects WHERE holder = '' AND wake_at <= $1 LIMIT 1`, now)
	if !some {
		return nil, err
	}
	return list(ctx, r, itself[string], `
		WITH RECURSIVE lanes (name) AS (
			SELECT min(lane) FROM subjects
			UNION ALL
			SELECT (SELECT min(lane) FROM subjects WHERE lane > name) FROM lanes WHERE name IS NOT NULL
		), heads AS (
			SELECT name, (SELECT min(wake_at) FROM subjects WHERE lane = name AND holder = '') AS since FROM lanes
		)
		SELECT name FROM heads WHERE since <= $1 ORDER BY since`, now)
}

// Due returns the first tasks that wait in a lane.
func (r Reader) Due(ctx context.Context, lane string, now time.Time, limit int) ([]Task, error) {
	return list(ctx, r, taskFields, `
		SELECT `+taskColumns+` FROM subjects WHERE lane = $1 AND holder = '' AND wake_at <= $2
		ORDER BY wake_at LIMIT $3`, lane, now, limit)
}

// Lease gives a due subject to holder, unless another server was quicker. It
// clears the wish for work, so that any later wake makes the subject go again.
func (t Tx) Lease(ctx context.Context, subject ci.Subject, holder string, now time.Time) (Task, bool, error) {
	return first(ctx, t.Reader, taskFields, `
		UPDATE subjects SET holder = $4, wake_at = NULL WHERE `+isSubject+` AND holder = '' AND wake_at <= $5
		RETURNING `+taskColumns, subject.Kind, subject.Repo, subject.Key, holder, now)
}

// Leases returns the tasks that a server holds.
func (r Reader) Leases(ctx context.Context, holder string) ([]Task, error) {
	return list(ctx, r, taskFields, `SELECT `+taskColumns+` FROM subjects WHERE holder = $1`, holder)
}

// Orphans returns the tasks whose holder has no heartbeat.
func (r Reader) Orphans(ctx context.Context) ([]Task, error) {
	return list(ctx, r, taskFields, `SELECT `+taskColumns+` FROM subjects WHERE holder > '' AND holder NOT IN (SELECT id FROM servers)`)
}

// Finish ends the lease of a task whose work is done, and forgets the subject
// unless it was woken meanwhile. It does nothing if the lease was lost.
func (t Tx) Finish(ctx context.Context, task Task) error {
	forgotten, err := t.exec(ctx, `DELETE FROM subjects WHERE `+isSubject+` AND holder = $4 AND wake_at IS NULL`,
		task.Kind, task.Repo, task.Key, task.Holder)
	if err != nil || forgotten > 0 {
		return err
	}
	return t.do(ctx, `
		UPDATE subjects SET holder = '', failures = 0, crashes = 0, set_aside = FALSE WHERE `+isSubject+` AND holder = $4`,
		task.Kind, task.Repo, task.Key, task.Holder)
}

// Postpone ends the lease of a task whose work is not done, and saves its
// counts. It is due again at latest or, if it was woken meanwhile, from
// earliest on. It does nothing if the lease was lost.
func (t Tx) Postpone(ctx context.Context, task Task, earliest, latest time.Time) error {
	return t.do(ctx, `
		UPDATE subjects SET holder = '', failures = $5, crashes = $6, set_aside = $7,
			wake_at = CASE WHEN wake_at < $8 THEN $8 WHEN wake_at < $9 THEN wake_at ELSE $9 END
		WHERE `+isSubject+` AND holder = $4`,
		task.Kind, task.Repo, task.Key, task.Holder, task.Failures, task.Crashes, task.SetAside, earliest, latest)
}
