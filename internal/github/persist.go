package github

import (
	"context"
	"errors"
	"io"
	"net/http"
	"syscall"
	"time"
)

const (
	readTries = 3
	readPause = 50 * time.Millisecond
)

// serverError is a 5xx.
type serverError struct{ error }

// tries is more than one for an installation's reads. Its work takes a dozen and
// starts over if one fails, so while many fail it would hardly ever end.
func (s *session) tries(request *http.Request) int {
	if request.Method != http.MethodGet || s.id == theApp || s.id == theToken {
		return 1
	}
	return readTries
}

// persist repeats a call that meets a passing fault.
func persist[T any](ctx context.Context, tries int, call func() (T, error)) (T, error) {
	for try := 1; ; try++ {
		answer, err := call()
		if try == tries || !passing(err) {
			return answer, err
		}
		select {
		case <-time.After(time.Duration(try) * readPause):
		case <-ctx.Done():
			return answer, err
		}
	}
}

// passing reports whether a call failed quickly, in a way that the next may not.
func passing(err error) bool {
	return errors.As(err, new(serverError)) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
}
