// Package ci holds the domain's types and the interfaces that adapters
// implement. It imports nothing else of ours.
package ci

// Verdict says why a job failed.
type Verdict string

// The verdicts, spelled as in comments, tables and JSON.
const (
	Infrastructure Verdict = "infrastructure"
	Flaky          Verdict = "flaky"
	Base           Verdict = "base"
	Persistent     Verdict = "persistent"
	FollowOn       Verdict = "follow-on"
	Real           Verdict = "real"
	Unknown        Verdict = "unknown"
)

// Transient reports whether a re-run may well pass.
func (v Verdict) Transient() bool { return v == Infrastructure || v == Flaky }

// Excused reports whether the failure is known not to be the author's.
func (v Verdict) Excused() bool { return v.Transient() || v == Base }

// Result is how a run or a job ended.
type Result string

// The results. Skipped jobs never ran, and are not stored.
const (
	Success  Result = "success"
	Failed   Result = "failure"
	TimedOut Result = "timed_out"
	Aborted  Result = "aborted"
	Running  Result = "running"
	Skipped  Result = "skipped"
)

// Red reports whether it ended without success.
func (r Result) Red() bool { return r == Failed || r == TimedOut || r == Aborted }
