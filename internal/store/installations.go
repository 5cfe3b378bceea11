package store

import (
	"context"
	"time"
)

// A reservation that ends this much later than a new one would is left over
// from a clock that was set back, or from a longer write interval.
const staleReservation = time.Minute

func moment(t *time.Time) []any { return []any{when{t}} }

// ThrottledUntil returns when an installation's last rate limit ends.
func (r Reader) ThrottledUntil(ctx context.Context, installation int64) (time.Time, error) {
	until, _, err := first(ctx, r, moment, `SELECT throttled_until FROM installations WHERE id = $1`, installation)
	return until, err
}

// Throttle records a rate limit, unless a longer one is on record.
func (s *Store) Throttle(ctx context.Context, installation int64, until time.Time) error {
	return s.Write(ctx, func(tx Tx) error {
		return tx.do(ctx, `
			INSERT INTO installations (id, throttled_until) VALUES ($1, $2)
			ON CONFLICT (id) DO UPDATE SET throttled_until = excluded.throttled_until
			WHERE installations.throttled_until < excluded.throttled_until`, installation, until)
	})
}

// ReserveWrite takes an installation's right to write, from now to until. If
// another has it, it returns when that ends, and otherwise the zero time.
func (s *Store) ReserveWrite(ctx context.Context, installation int64, now, until time.Time) (taken time.Time, err error) {
	err = s.Write(ctx, func(tx Tx) error {
		changed, err := tx.exec(ctx, `
			INSERT INTO installations (id, next_write_at) VALUES ($1, $2)
			ON CONFLICT (id) DO UPDATE SET next_write_at = excluded.next_write_at
			WHERE installations.next_write_at <= $3 OR installations.next_write_at > $4`,
			installation, until, now, until.Add(staleReservation))
		if err != nil || changed > 0 {
			return err
		}
		taken, _, err = first(ctx, tx.Reader, moment, `SELECT next_write_at FROM installations WHERE id = $1`, installation)
		return err
	})
	return taken, err
}

// ReleaseWrite moves the end of a reservation from until to next, unless it has
// run out and another has been made.
func (s *Store) ReleaseWrite(ctx context.Context, installation int64, until, next time.Time) error {
	return s.Write(ctx, func(tx Tx) error {
		return tx.do(ctx, `UPDATE installations SET next_write_at = $3 WHERE id = $1 AND next_write_at = $2`, installation, until, next)
	})
}
