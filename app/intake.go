package app

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/mulligan-ci/mulligan/internal/metrics"
	"github.com/mulligan-ci/mulligan/internal/queue"
)

const (
	// deliveryTimeout turns a database that hangs into a 503, within the ten
	// seconds that GitHub waits.
	deliveryTimeout = 9 * time.Second
	// A body is held whole before its signature can be checked, so only a few
	// may be large at once. Nearly all of GitHub's are far smaller than this.
	largeBody   = 1 << 20
	largeBodies = 2
)

// intake surrounds the webhook handler: it bounds time and memory, and tells
// the other parts of each answer.
type intake struct {
	webhook http.Handler
	queue   *queue.Queue
	ready   *readiness
	counts  *metrics.Metrics
	large   chan struct{}
}

func newIntake(webhook http.Handler, work *queue.Queue, ready *readiness, counts *metrics.Metrics) *intake {
	return &intake{webhook, work, ready, counts, make(chan struct{}, largeBodies)}
}

func (in *intake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	began := time.Now()
	// GitHub never resends, so a delivery is stored even if it has hung up.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), deliveryTimeout)
	defer cancel()
	body := &gatedBody{ReadCloser: r.Body, ctx: ctx, gate: in.large}
	defer body.leave()
	r = r.WithContext(ctx)
	r.Body = body
	answer := &recorder{ResponseWriter: w, status: http.StatusOK}
	in.webhook.ServeHTTP(answer, r)

	in.counts.Delivery(answer.status, time.Since(began))
	switch {
	case answer.status < http.StatusMultipleChoices:
		in.queue.Poke()
	case answer.status >= http.StatusInternalServerError:
		in.ready.doubt()
	}
}

// gatedBody waits for a place at the gate once it has turned out to be large.
type gatedBody struct {
	io.ReadCloser
	ctx     context.Context
	gate    chan struct{}
	read    int
	entered bool
}

func (b *gatedBody) Read(into []byte) (int, error) {
	if b.read > largeBody && !b.entered {
		select {
		case b.gate <- struct{}{}:
			b.entered = true
		case <-b.ctx.Done():
			return 0, b.ctx.Err()
		}
	}
	n, err := b.ReadCloser.Read(into)
	b.read += n
	return n, err
}

func (b *gatedBody) leave() {
	if b.entered {
		<-b.gate
	}
}

type recorder struct {
	http.ResponseWriter
	status int
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}
