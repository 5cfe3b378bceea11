package classifier

import "time"

// Signature describes a known failure.
type Signature struct {
	ID       string    `json:"id"`
	Verdict  Verdict   `json:"verdict"`
	Reason   string    `json:"reason,omitempty"`   // one sentence, for the comment
	Patterns []string  `json:"patterns,omitempty"` // RE2, a line each; all must match, in order
	Contains string    `json:"contains,omitempty"` // plain text, in place of Patterns
	Retry    bool      `json:"retry"`
	Job      string    `json:"job,omitempty"`  // a glob that limits it to some jobs
	Test     string    `json:"test,omitempty"` // a glob that limits it to some tests
	Label    string    `json:"label,omitempty"`
	Issue    int       `json:"issue,omitempty"`
	Expires  time.Time `json:"expires,omitzero"`
	Match    []string  `json:"match,omitempty"`  // examples that it must match
	Reject   []string  `json:"reject,omitempty"` // examples that it must not
	// Builtin signatures give way to a repository's own, and to the rule that
	// a job's own failed work is not infrastructure.
	Builtin bool `json:"builtin,omitempty"`
	// Machine marks a built-in signature of the machine failing under the job,
	// which explains even a failed test, a compile error or a crash.
	Machine bool `json:"machine,omitempty"`
}
