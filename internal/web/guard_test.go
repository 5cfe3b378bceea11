package web

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestWhoIsLetIn(t *testing.T) {
	s := newSite(t)
	password := strings.Repeat("pw:", 3)
	local, open, locked := Options{Loopback: true}, Options{}, Options{Password: password}
	for _, c := range []struct {
		Options
		host, given string
		want        int
	}{
		{local, "localhost:8081", "", http.StatusOK},
		{local, "LOCALHOST", "", http.StatusOK},
		{local, "127.0.0.1:9999", "", http.StatusOK},
		{local, "[::1]:8081", "", http.StatusOK},
		{local, "rebound.example.com:8081", "", http.StatusForbidden},
		{local, "localhost.example.com", "", http.StatusForbidden},
		{local, "127.0.0.1.example.com", "", http.StatusForbidden},
		{local, "", "", http.StatusForbidden},
		{open, "localhost", "", http.StatusForbidden},
		{locked, "ci.example.com", password, http.StatusOK},
		{locked, "ci.example.com", password + "x", http.StatusUnauthorized},
		{locked, "localhost", "", http.StatusUnauthorized},
		{Options{Password: password, Loopback: true}, "localhost", "", http.StatusUnauthorized},
		{Options{Password: password, Loopback: true}, "proxy.example.com", password, http.StatusOK},
	} {
		c.Store, c.Now, c.Metrics = s.store, time.Now, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
		handler := Handler(c.Options)
		for _, path := range []string{"/", "/acme/widgets", "/metrics", "/style.css"} {
			request, reply := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
			request.Host = c.host
			if c.given != "" {
				request.SetBasicAuth("anyone", c.given)
			}
			handler.ServeHTTP(reply, request)
			asks := reply.Header().Get("WWW-Authenticate") != ""
			if reply.Code != c.want || asks != (c.want == http.StatusUnauthorized) || c.want != http.StatusOK && strings.Contains(reply.Body.String(), "widgets") {
				t.Errorf("%s as %q with %q: status %d, want %d", path, c.host, c.given, reply.Code, c.want)
			}
			if policy := reply.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
				t.Errorf("%s has the policy %q", path, policy)
			}
		}
	}
}

func TestNothingCanBeWritten(t *testing.T) {
	reply := httptest.NewRecorder()
	newSite(t).handler.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "http://localhost/acme/widgets", nil))
	if reply.Code != http.StatusMethodNotAllowed {
		t.Errorf("status %d", reply.Code)
	}
}
