package classifier

import "testing"

// Databases hold these. If one changes, the version must, and stored fingerprints need a migration.
func TestFingerprintsStayAsReleased(t *testing.T) {
	for _, c := range []struct{ test, text, want string }{
		{"", "curl: (6) Could not resolve host: mirror.example.com", "v1:33e2520de77fb5ad"},
		{"TestTotal/case_2", "cart_test.go:12: got 3, want 4 after 250ms", "v1:2dc043cced3f9042"},
		{"", "sched.c:881: pop_task: Assertion `n <= 16' failed at 0x7ffd3a00 in /tmp/run.Xa81bQ/out", "v1:3e57754f8e3ff362"},
	} {
		if got := Fingerprint(c.test, c.text); got != c.want {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
	}
}
