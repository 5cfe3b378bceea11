package reconcile

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

func missing(err error) bool { return errors.Is(err, ci.ErrNotFound) || errors.Is(err, ci.ErrGone) }

func refused(err error) bool { return errors.As(err, new(*ci.Refusal)) }

// final reports whether asking again would get the same answer.
func final(err error) bool { return missing(err) || refused(err) }

// postponed reports whether the call was not carried out, and may be later.
func postponed(err error) bool {
	return errors.As(err, new(*ci.Throttled)) || errors.Is(err, ci.ErrUninstalled)
}

// recoverAs turns a panic into an error. The queue does so for its own
// goroutines, and one of ours must not take the server down either.
func recoverAs(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}
