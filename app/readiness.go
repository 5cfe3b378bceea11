package app

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mulligan-ci/mulligan/internal/store"
)

const (
	probeTimeout = 2 * time.Second
	// probeEvery keeps whoever can reach the port from making us write at will.
	probeEvery = 250 * time.Millisecond
	// A nearly full disk may take a small write and refuse a delivery. So after
	// any trouble the probe is larger than a delivery.
	largeProbe = 128 << 10
)

// readiness answers whether a delivery could be stored now. Only a write can
// tell: a full disk still serves reads.
type readiness struct {
	store   *store.Store
	log     *slog.Logger
	doubted atomic.Bool

	mu      sync.Mutex
	probed  time.Time
	failing bool
}

// doubt says that a delivery could not be stored.
func (r *readiness) doubt() { r.doubted.Store(true) }

func (r *readiness) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	if !r.ready() {
		http.Error(w, "the database takes no writes", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}

func (r *readiness) ready() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	doubted := r.doubted.Swap(false)
	if time.Since(r.probed) < probeEvery && (r.failing || !doubted) {
		return !r.failing
	}
	size := 0
	if doubted || r.failing {
		size = largeProbe
	}
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	err := r.store.Probe(ctx, size)
	switch {
	case err != nil && !r.failing:
		r.log.Error("not ready: the database takes no writes", "error", err)
	case err == nil && r.failing:
		r.log.Info("ready again")
	}
	r.probed, r.failing = time.Now(), err != nil
	return !r.failing
}
