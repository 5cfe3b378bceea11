package ci

import (
	"errors"
	"fmt"
	"time"
)

// What adapters wrap their errors in, so that callers need no status codes.
var (
	ErrNotFound    = errors.New("not found")
	ErrGone        = errors.New("gone for good")
	ErrBusy        = errors.New("the run is still going, or has moved on")
	ErrNoRun       = errors.New("the link names no run")
	ErrWrongCommit = errors.New("the linked build is for another commit")
	ErrUninstalled = errors.New("the installation is suspended or removed")
)

// Refusal is an answer that asking again won't change: a missing permission,
// a bad token, a locked thread, an archived repository, a run too old.
type Refusal struct {
	Reason string // a sentence that is safe to show
}

func (r *Refusal) Error() string { return "refused: " + r.Reason }

// Throttled means that the call was not carried out, and may be after Until.
type Throttled struct {
	Until time.Time
}

func (t *Throttled) Error() string {
	return fmt.Sprintf("rate limited until %s", t.Until.UTC().Format(time.RFC3339))
}
