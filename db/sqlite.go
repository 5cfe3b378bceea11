package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
)

const (
	sqliteReaders = 4

	commonOptions = "_pragma=busy_timeout(8000)&_pragma=foreign_keys(1)"
	// An acknowledged delivery must outlive a power cut, hence FULL.
	writerOptions = commonOptions + "&_pragma=synchronous(FULL)&_pragma=journal_size_limit(67108864)&_txlock=immediate"
	readerOptions = commonOptions + "&_pragma=query_only(1)"
)

func openSQLite(ctx context.Context, path string) (*DB, error) {
	if err := ensureFile(path); err != nil {
		return nil, err
	}
	writer, err := sqlitePool(path, writerOptions, 1)
	if err != nil {
		return nil, err
	}
	reader, err := sqlitePool(path, readerOptions, sqliteReaders)
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	database := &DB{Writer: writer, Reader: reader}
	if err := prepareSQLite(ctx, writer); err != nil {
		return nil, errors.Join(err, database.Close())
	}
	return database, nil
}

// ensureFile creates a missing file for its owner alone: it will hold excerpts
// of private logs. It never opens an existing one, because closing that would
// drop the locks that SQLite holds on it in this process.
func ensureFile(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	switch {
	case err == nil:
		return file.Close()
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the folder %s does not exist", filepath.Dir(path))
	}
	info, statErr := os.Stat(path)
	switch {
	case statErr != nil:
		return err
	case info.IsDir():
		return errors.New("it is a folder: name a file in it")
	}
	return nil
}

func sqlitePool(path, options string, size int) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// A URI, so that ? # and % may be part of the name. On Windows the drive
	// letter needs a slash before it.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	pool := sql.OpenDB(sqliteConnector{uri.String()})
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	return pool, nil
}

// prepareSQLite writes nothing to a file until it knows it for ours.
func prepareSQLite(ctx context.Context, pool *sql.DB) error {
	var tables, ours int
	err := pool.QueryRowContext(ctx, `
		SELECT count(*), count(*) FILTER (WHERE name = $1) FROM sqlite_master WHERE type = 'table'`,
		goose.DefaultTablename).Scan(&tables, &ours)
	switch {
	case err != nil:
		return err
	case tables > 0 && ours == 0:
		return errors.New("it is another program's database")
	case ours > 0:
		if err := refuseNewer(ctx, pool); err != nil {
			return err
		}
	}
	// Of two processes that migrate at once one fails, and then finds the work
	// done. Each migration is a transaction, so trying again is safe.
	for wait := 10 * time.Millisecond; ; wait *= 2 {
		if _, err = pool.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err == nil {
			err = migrate(ctx, pool, goose.DialectSQLite3, migrations())
		}
		if err == nil || ctx.Err() != nil || wait > time.Second {
			return err
		}
		time.Sleep(wait)
	}
}
