package store

import (
	"context"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// Wake marks a subject as wanting work at the given time, unless it already
// does sooner. A subject that is being worked on will be worked on again.
func (t Tx) Wake(ctx context.Context, subject ci.Subject, at time.Time) error {
	return t.wakeFor(ctx, subject, at, "")
}

func (t Tx) wakeFor(ctx context.Context, subject ci.Subject, at time.Time, delivery string) error {
	return t.do(ctx, `
		INSERT INTO subjects (kind, repo_id, key, wake_at, delivery_id) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (kind, repo_id, key) DO UPDATE SET
			wake_at = CASE WHEN subjects.wake_at < excluded.wake_at THEN subjects.wake_at ELSE excluded.wake_at END,
			delivery_id = CASE WHEN excluded.delivery_id = '' THEN subjects.delivery_id ELSE excluded.delivery_id END`,
		subject.Kind, subject.Repo, subject.Key, at, delivery)
}
