package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

const contentPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// guard admits those who have the password, or without one, local browsers.
func (s *server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Frame-Options", "DENY")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")

		switch {
		case s.Password != "" && !hasPassword(r, s.Password):
			header.Set("WWW-Authenticate", `Basic realm="mulligan", charset="UTF-8"`)
			http.Error(w, "The dashboard needs its password, with any user name.", http.StatusUnauthorized)
		case s.Password == "" && (!s.Loopback || !isLocal(r.Host)):
			// A web page can point a name of its own at 127.0.0.1, and then read
			// the answers as its own. It can't forge the Host header.
			http.Error(w, "Without a password the dashboard answers only as localhost. "+
				"To use another name, set MULLIGAN_DASHBOARD_PASSWORD.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// hasPassword compares digests, so that the time taken doesn't tell the length.
func hasPassword(r *http.Request, password string) bool {
	_, given, _ := r.BasicAuth()
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(password))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// isLocal allows any port, since tunnels and containers change it.
func isLocal(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(strings.TrimSuffix(name, "."), "localhost") || err == nil && address.IsLoopback()
}
