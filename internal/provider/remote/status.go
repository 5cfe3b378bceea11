package remote

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// StatusError is an answer of 400 or above. It holds nothing of the body,
// which may echo the request and its token.
type StatusError struct {
	Service string
	Code    int
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s answered %d %s", e.Service, e.Code, http.StatusText(e.Code))
}

// Unwrap returns what the status means in the domain's terms, if anything.
func (e *StatusError) Unwrap() error {
	switch e.Code {
	case http.StatusUnauthorized, http.StatusForbidden:
		return &ci.Refusal{Reason: fmt.Sprintf("%s refused mulligan's token (HTTP %d).", e.Service, e.Code)}
	case http.StatusNotFound:
		return ci.ErrNotFound
	case http.StatusGone:
		return ci.ErrGone
	}
	return nil
}

// rejected reports whether the server knew the caller and surely did nothing.
func (e *StatusError) rejected() bool {
	return e.Code < 500 && e.Code != http.StatusUnauthorized && e.Code != http.StatusRequestTimeout
}

// Hidden reports whether err says that the server has no such thing or route,
// or none for this token.
func Hidden(err error) bool {
	var answer *StatusError
	return errors.As(err, &answer) && slices.Contains([]int{
		http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusGone, http.StatusNotImplemented,
	}, answer.Code)
}

const (
	// A 429 that names no time is waited out for firstGuess, doubling while they keep coming.
	firstGuess   = 5 * time.Second
	longestGuess = 2 * time.Minute
	longestHold  = time.Hour
)

// holdFor reads how long to make no call: after a 429, or once a limit is spent.
// Buildkite names two limits, of which only a spent one matters. streak
// counts the 429s in a row, up to this answer.
func holdFor(header http.Header, limited bool, streak int32, now time.Time) time.Duration {
	hold, named := delay(header.Get("Retry-After"), now)
	if !named || !limited {
		hold, named = 0, false
		for _, limit := range []string{"RateLimit-", "RateLimit-User-"} {
			left := header.Get(limit + "Remaining")
			if reset, ok := delay(header.Get(limit+"Reset"), now); ok && (left == "0" || limited && left == "") {
				hold, named = max(hold, reset), true
			}
		}
	}
	switch {
	case named:
		return min(max(hold, time.Second), longestHold)
	case limited:
		return min(firstGuess<<min(max(streak-1, 0), 10), longestGuess)
	}
	return 0
}

// delay reads seconds to wait (Buildkite), seconds since the epoch (GitLab) or a date.
func delay(value string, now time.Time) (time.Duration, bool) {
	if at, err := http.ParseTime(value); err == nil {
		return at.Sub(now), true
	}
	seconds, err := strconv.ParseInt(value, 10, 64)
	if seconds > 1e9 {
		return time.Unix(seconds, 0).Sub(now), err == nil
	}
	return time.Duration(seconds) * time.Second, err == nil
}

// Unsent marks a failure that came before a re-run was sent, so that even a
// blind one may be tried again.
func Unsent(err error, now time.Time) error {
	var refusal *ci.Refusal
	var throttled *ci.Throttled
	if errors.As(err, &refusal) || errors.As(err, &throttled) || Hidden(err) {
		return err
	}
	return fmt.Errorf("%w: %w", err, &ci.Throttled{Until: now.Add(comeBackIn)})
}
