package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

const (
	postgresConnections = 12
	connectTimeout      = 5 * time.Second
	// A replica whose machine vanishes in a transaction would otherwise keep
	// its rows locked until TCP gives up, hours later.
	endAbandoned = `SET idle_in_transaction_session_timeout = '20s'`
)

func openPostgres(ctx context.Context, url string) (*DB, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The error itself quotes the URL.
		return nil, fmt.Errorf("its URL has a wrong part: %w", errors.Unwrap(err))
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	pool := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, endAbandoned)
		return err
	}))
	pool.SetMaxOpenConns(postgresConnections)
	pool.SetMaxIdleConns(postgresConnections)
	pool.SetConnMaxIdleTime(5 * time.Minute)
	if err := preparePostgres(ctx, pool); err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return &DB{Writer: pool, Reader: pool}, nil
}

// preparePostgres migrates under an advisory lock, since replicas start at once.
func preparePostgres(ctx context.Context, pool *sql.DB) error {
	lock, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Rollback() }()
	if _, err := lock.ExecContext(ctx, `
		SET LOCAL idle_in_transaction_session_timeout = 0;
		SELECT pg_advisory_xact_lock(hashtext('mulligan ' || current_schema()))`); err != nil {
		return err
	}
	var used bool
	if err := pool.QueryRowContext(ctx, `SELECT to_regclass($1) IS NOT NULL`, goose.DefaultTablename).Scan(&used); err != nil {
		return err
	}
	if used {
		if err := refuseNewer(ctx, pool); err != nil {
			return err
		}
	}
	return migrate(ctx, pool, goose.DialectPostgres, forPostgres{migrations()})
}
