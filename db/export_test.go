package db

import (
	"context"
	"database/sql"

	"github.com/pressly/goose/v3"
)

// MigratePostgresTo builds the schema of an earlier release.
func MigratePostgresTo(ctx context.Context, pool *sql.DB, version int64) error {
	provider, err := goose.NewProvider(goose.DialectPostgres, pool, forPostgres{migrations()})
	if err == nil {
		_, err = provider.UpTo(ctx, version)
	}
	return err
}
