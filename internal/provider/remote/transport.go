package remote

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

const (
	dialTimeout   = 5 * time.Second
	answerTimeout = 15 * time.Second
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

// transport is the only holder of a token, and sends nothing outside its home,
// whatever a redirect says. It turns every failing status into an error, which
// also keeps the makers' clients from retrying.
type transport struct {
	service    string
	credential Credential
	now        func() time.Time
	reads      http.RoundTripper
	writes     http.RoundTripper
	waiting    chan struct{}
	heldUntil  atomic.Pointer[time.Time]
	streak     atomic.Int32 // of 429s
}

// NewClient returns the HTTP client for one server of the named service.
func NewClient(service string, credential Credential, now func() time.Time) *http.Client {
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
	t := &transport{service: service, credential: credential, now: now, reads: reads, writes: writes, waiting: make(chan struct{}, maxWaiting)}
	return &http.Client{Transport: t, CheckRedirect: t.checkRedirect}
}

var loginPages = []string{"login", "commenceLogin", "sign_in"}

func (t *transport) checkRedirect(next *http.Request, via []*http.Request) error {
	switch {
	case slices.Contains(loginPages, path.Base(next.URL.Path)) && !strings.HasSuffix(next.URL.Path, "/"):
		return &ci.Refusal{Reason: t.service + " asked mulligan to log in, instead of taking its token."}
	case via[0].Method != http.MethodGet:
		return http.ErrUseLastResponse
	case len(via) > maxRedirects:
		return errors.New("too many redirects")
	}
	return nil
}

func (t *transport) isHome(u *url.URL) bool {
	// GitLab's project paths hold escaped slashes, which ParseLink would refuse.
	link := Link{Origin: originOf(u), Segments: strings.Split(strings.TrimPrefix(u.Path, "/"), "/")}
	return link.Under(t.credential.Home) && !climbs(u.Path)
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if !t.isHome(req.URL) {
		return nil, &ci.Refusal{Reason: t.service + " redirected mulligan away from its configured address."}
	}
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
	if until := t.heldUntil.Load(); until != nil && t.now().Before(*until) {
		return &ci.Throttled{Until: *until}
	}
	select {
	case t.waiting <- struct{}{}:
		return nil
	case <-time.After(slotPatience):
		return &ci.Throttled{Until: t.now().Add(comeBackIn)}
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *transport) send(req *http.Request) (*http.Response, error) {
	req.Header.Set("User-Agent", "mulligan")
	req.Header.Set(t.credential.Header, t.credential.Value)
	base := t.reads
	if req.Method != http.MethodGet {
		base = t.writes
	}
	resp, err := base.RoundTrip(req)
	var network *net.OpError
	switch {
	case base == t.writes && errors.As(err, &network) && network.Op == "dial":
		return nil, Unsent(err, t.now())
	case err != nil:
		return nil, err
	}
	limited := resp.StatusCode == http.StatusTooManyRequests
	if limited {
		t.streak.Add(1)
	} else {
		t.streak.Store(0)
	}
	hold := holdFor(resp.Header, limited, t.streak.Load(), t.now())
	until := t.now().Add(hold)
	if hold > 0 {
		t.heldUntil.Store(&until)
	}
	if resp.StatusCode < http.StatusBadRequest {
		return resp, nil
	}
	resp.Body.Close()
	if limited {
		return nil, &ci.Throttled{Until: until}
	}
	return nil, &StatusError{t.service, resp.StatusCode}
}
