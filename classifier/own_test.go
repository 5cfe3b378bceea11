package classifier

import (
	"testing"
	"time"
)

func TestARepositorysSignaturesKeepToTheirLimits(t *testing.T) {
	now := time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)
	c, err := New(append([]Signature{
		{ID: "fault", Verdict: Flaky, Retry: true, Patterns: []string{`fault on card \d+`}, Test: "TestGPU*"},
		{ID: "expired", Verdict: Flaky, Retry: true, Contains: "lease lost", Expires: now.Add(-time.Hour)},
		{ID: "reboot", Verdict: Infrastructure, Retry: true, Patterns: []string{`rack \d+ reboots`, `worker vanished`}},
		{ID: "counted", Verdict: Flaky, Contains: "clock drifted"},
		{ID: "nightly", Verdict: Flaky, Retry: true, Contains: "seed collided", Job: "nightly*"},
		{ID: "retired", Verdict: Real, Contains: "old.example.com"},
	}, Builtin()...), Options{})
	if err != nil {
		t.Fatal(err)
	}
	const fault = " (0.00s)\n    a_test.go:4: fault on card 2\n"
	for _, want := range []struct {
		job, output, signature string
		retry                  bool
	}{
		{"", "--- FAIL: TestGPUCopy" + fault, "fault", true},
		{"", "--- FAIL: TestParse" + fault, "", false},
		{"", "--- FAIL: TestGPUCopy" + fault + "--- FAIL: TestSum (0.00s)\n    a_test.go:9: got 1, want 2", "", false},
		{"", "Error: lease lost", "", false},
		{"", "rack 4 reboots\nError: worker vanished", "reboot", true},
		{"", "Error: worker vanished\nrack 4 reboots", "", false},
		{"", "Error: clock drifted", "counted", false},
		{"", "warning: clock drifted, retrying\nring.c:1:1: error: unknown type", "", false},
		{"ci / Nightly (arm)", "Error: seed collided", "nightly", true},
		{"unit", "Error: seed collided", "", false},
		{"", "curl: (6) Could not resolve host: old.example.com", "retired", false},
	} {
		got := classify(t, c, failedStep(want.output), Job{Name: want.job, Now: now})
		if got.Signature != want.signature || got.Retry != want.retry {
			t.Errorf("%q: got %q, re-run %t; want %q, %t", want.output, got.Signature, got.Retry, want.signature, want.retry)
		}
	}
}
