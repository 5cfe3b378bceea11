package queue

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Lock makes this process the only server of a SQLite file, until it closes
// the lock or dies. Commands that only use the database need no lock.
func Lock(database string) (io.Closer, error) {
	// Two names of one file must lead to one lock.
	if resolved, err := filepath.EvalSymlinks(database); err == nil {
		database = resolved
	}
	lock := flock.New(database + ".lock")
	switch locked, err := lock.TryLock(); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the database's folder %s does not exist", filepath.Dir(database))
	case err != nil:
		return nil, fmt.Errorf("lock the database: %w", err)
	case !locked:
		return nil, fmt.Errorf("another server is already using %s: stop it first, or use PostgreSQL for several", database)
	}
	return lock, nil
}
