package remote

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

const (
	dialTimeout   = 5 * time.Second
	answerTimeout = 20 * time.Second
	maxRedirects  = 5
	// A server that hangs keeps at most maxWaiting workers; the rest give up
	// after slotPatience and come back later.
	maxWaiting   = 8
	slotPatience = 2 * time.Second
	comeBackIn   = 5 * time.Second
)

// Credential is a header that authenticates requests under Home.
type Credential struct {
	Home          Link
	Header, Value string
}

// transport is the only holder of a token. The makers' clients get none, so
// that no redirect of theirs can carry it. It turns every failing status into
// an error, which also keeps them from retrying.
type transport struct {
	service    string
	credential Credential
	reads      http.RoundTripper
	writes     http.RoundTripper
	waiting    chan struct{}
	heldUntil  atomic.Pointer[time.Time]
}

// NewClient returns the HTTP client for one server of the named service.
func NewClient(service string, credential Credential) *http.Client {
	reads := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: dialTimeout}).DialContext,
		TLSHandshakeTimeout:   2 * dialTimeout,
		ResponseHeaderTimeout: answerTimeout,
		IdleConnTimeout:       time.Minute,
		MaxIdleConnsPerHost:   maxWaiting,
	}
	// A write on a connection that has just gone stale would have an unclear end.
	writes := reads.Clone()
	writes.DisableKeepAlives = true
	t := &transport{service: service, credential: credential, reads: reads, writes: writes, waiting: make(chan struct{}, maxWaiting)}
	return &http.Client{Transport: t, CheckRedirect: t.checkRedirect}
}

func (t *transport) checkRedirect(next *http.Request, via []*http.Request) error {
	switch {
	case via[0].Method != http.MethodGet:
		return http.ErrUseLastResponse
	case len(via) > maxRedirects:
		return errors.New("too many redirects")
	case !t.isHome(next.URL) && !isLog(next.Context()):
		return &ci.Refusal{Reason: t.service + " redirected mulligan away from its configured address."}
	}
	return nil
}

func (t *transport) isHome(u *url.URL) bool {
	// GitLab's project paths hold escaped slashes, which ParseLink would refuse.
	link := Link{Origin: originOf(u), Segments: strings.Split(strings.TrimPrefix(u.Path, "/"), "/")}
	return link.Under(t.credential.Home) && !climbs(u.Path)
}

// neverLeftHome keeps another host from steering an authenticated request by redirecting back.
func (t *transport) neverLeftHome(req *http.Request) bool {
	return t.isHome(req.URL) && (req.Response == nil || t.neverLeftHome(req.Response.Request))
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := t.enter(req.Context()); err != nil {
		return nil, err
	}
	defer func() { <-t.waiting }()

	ctx, cancel := context.WithCancelCause(req.Context())
	resp, err := t.send(req.Clone(ctx))
	if err != nil {
		cancel(nil)
		return nil, err
	}
	resp.Body = guardBody(ctx, cancel, resp.Body)
	return resp, nil
}

func (t *transport) enter(ctx context.Context) error {
	if until := t.heldUntil.Load(); until != nil && time.Now().Before(*until) {
		return &ci.Throttled{Until: *until}
	}
	select {
	case t.waiting <- struct{}{}:
		return nil
	case <-time.After(slotPatience):
		return &ci.Throttled{Until: time.Now().Add(comeBackIn)}
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *transport) send(req *http.Request) (*http.Response, error) {
	req.Header.Del(t.credential.Header)
	req.Header.Set("User-Agent", "mulligan")
	if t.neverLeftHome(req) {
		req.Header.Set(t.credential.Header, t.credential.Value)
	}
	base := t.reads
	if req.Method != http.MethodGet {
		base = t.writes
	}
	resp, err := base.RoundTrip(req)
	var network *net.OpError
	switch {
	case base == t.writes && errors.As(err, &network) && network.Op == "dial":
		return nil, Unsent(err)
	case err != nil || resp.StatusCode < http.StatusBadRequest:
		return resp, err
	}
	resp.Body.Close()
	if resp.StatusCode == http.StatusTooManyRequests {
		until := time.Now().Add(holdFor(resp.Header, time.Now()))
		t.heldUntil.Store(&until)
		return nil, &ci.Throttled{Until: until}
	}
	return nil, &StatusError{t.service, resp.StatusCode}
}
