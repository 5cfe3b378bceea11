package fakegithub

import (
	"sync/atomic"
	"time"
)

// Clock is the real time plus an offset, for a server and an App to share.
// The zero value tells the real time.
type Clock struct{ offset atomic.Int64 }

// Now returns the clock's time.
func (c *Clock) Now() time.Time { return time.Now().Add(time.Duration(c.offset.Load())) }

// Advance moves the clock on, or back.
func (c *Clock) Advance(by time.Duration) { c.offset.Add(int64(by)) }

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
