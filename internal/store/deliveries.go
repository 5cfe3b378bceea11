package store

import (
	"context"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// Delivery is the transaction that accepts one webhook.
type Delivery struct {
	Tx
	Received time.Time
	id       string
}

// Accept stores a delivery's id and its effects in one transaction. Effects
// only say what to look at, so a redelivery has them again, harmlessly.
func (s *Store) Accept(ctx context.Context, id string, now time.Time, effects func(Delivery) error) error {
	return s.Write(ctx, func(t Tx) error {
		if err := t.do(ctx, `INSERT INTO deliveries (id, received_at) VALUES ($1, $2) ON CONFLICT DO NOTHING`, id, now); err != nil {
			return err
		}
		return effects(Delivery{t, now, id})
	})
}

// Wake marks a subject as wanting work now, on this delivery's account.
func (d Delivery) Wake(ctx context.Context, subject ci.Subject) error {
	return d.wakeFor(ctx, subject, d.Received, d.id)
}
