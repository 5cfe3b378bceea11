package ci

import "time"

// FailedJob is a stored execution that failed, with its attempt.
type FailedJob struct {
	ID       int64
	Name     string
	Result   Result
	Verdict  Verdict
	Soft     bool
	Runner   string
	Hosted   bool
	URL      string
	At       time.Time     // zero if it has no date
	Duration time.Duration // zero if unknown

	Cause   Failure // the one that decided the verdict, if any did
	Outcome Outcome

	Run      PastRun // without its jobs
	Decision Decision
}

// Evidence is all that is kept of a failed execution. An imported one has no
// reading and no judgement.
type Evidence struct {
	Reading    Reading
	Judgement  Judgement
	Failures   []Failure
	Dimensions Dimensions
	Tries      []Try // every execution of its job in its run, oldest first
}

// Try is one execution of a job, among the others of the same run.
type Try struct {
	ID      int64
	Attempt int
	Result  Result
	Verdict Verdict
	Runner  string
	URL     string
}

// KeptFailure is a stored failure, with the text that a pattern can be tried on.
type KeptFailure struct {
	PastFailure
	Job     string
	URL     string
	Excerpt string // empty but for the cause of its job
}
