package store

import (
	"context"
	"database/sql"
	"time"
)

const (
	longestTurn = time.Second
	// Another process that waits for SQLite's lock tries it ten times a second.
	turnGap = 120 * time.Millisecond
)

// WriteEach calls change for 0 to n-1, in transactions so short that a server
// on the same database gets its turns. It returns how many were committed.
func (s *Store) WriteEach(ctx context.Context, n int, change func(Tx, int) error) (done int, err error) {
	for done < n {
		if done > 0 {
			time.Sleep(turnGap)
		}
		next := done
		err := s.Write(ctx, func(tx Tx) error {
			tx.q = &repeating{tx.q.(*sql.Tx), map[string]*sql.Stmt{}}
			for began := time.Now(); next < n && time.Since(began) < longestTurn; next++ {
				if err := change(tx, next); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return done, err
		}
		done = next
	}
	return done, nil
}

// repeating is a transaction that prepares each statement once. Parsing them
// would take most of an import's time.
type repeating struct {
	*sql.Tx
	prepared map[string]*sql.Stmt // closed with the transaction
}

func (r *repeating) prepare(ctx context.Context, query string) (statement *sql.Stmt, err error) {
	if statement = r.prepared[query]; statement == nil {
		statement, err = r.PrepareContext(ctx, query)
		r.prepared[query] = statement
	}
	return statement, err
}

func (r *repeating) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	statement, err := r.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	// The driver would start a goroutine to watch a context that can end. The
	// transaction's own still stops it between two statements.
	return statement.ExecContext(context.WithoutCancel(ctx), args...)
}

func (r *repeating) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	statement, err := r.prepare(ctx, query)
	if err != nil {
		return r.Tx.QueryRowContext(ctx, query, args...) // for a row that holds the error
	}
	return statement.QueryRowContext(context.WithoutCancel(ctx), args...)
}
