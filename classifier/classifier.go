package classifier

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// Classifier judges logs by a fixed set of signatures. It is safe for concurrent use.
type Classifier struct {
	signatures []Signature
	patterns   []*regexp.Regexp
}

// New returns a classifier that knows these signatures.
func New(signatures []Signature, _ Options) (*Classifier, error) {
	c := &Classifier{signatures: signatures}
	for _, s := range signatures {
		source := regexp.QuoteMeta(s.Contains)
		if len(s.Patterns) > 0 {
			source = s.Patterns[len(s.Patterns)-1]
		}
		pattern, err := regexp.Compile(source)
		if err != nil {
			return nil, fmt.Errorf("signature %s: %w", s.ID, err)
		}
		c.patterns = append(c.patterns, pattern)
	}
	return c, nil
}

var (
	stamp   = regexp.MustCompile(`^\x{feff}?\d{4}-\S+Z `)
	failed  = regexp.MustCompile(`--- FAIL: (\S+)|FAILED (\S+::\S+)|error:`)
	numbers = regexp.MustCompile(`\d+`)
)

// Classify reads a log, which may be nil, to its end and says why the job failed.
func (c *Classifier) Classify(log io.Reader, job Job) (Result, error) {
	result := Result{Verdict: Unknown, Reason: "The log shows no cause.", Tests: []string{}, Failures: []Failure{}}
	for _, note := range job.Notes {
		c.consider(&result, 0, note)
	}
	if log == nil {
		return result, nil
	}
	lines := bufio.NewScanner(log)
	for n := 1; lines.Scan(); n++ {
		c.consider(&result, n, stamp.ReplaceAllString(lines.Text(), ""))
	}
	if err := lines.Err(); err != nil {
		return Result{}, fmt.Errorf("read log: %w", err)
	}
	return result, nil
}

func (c *Classifier) consider(r *Result, number int, text string) {
	f := Failure{Line: number, Text: strings.TrimPrefix(text, "##[error]")}
	reason, retry := "The job's own work failed.", false
	if m := failed.FindStringSubmatch(text); m != nil {
		f.Test, f.Verdict = m[1]+m[2], Real
	}
	for i, pattern := range c.patterns {
		if s := c.signatures[i]; pattern.MatchString(text) {
			f.Verdict, f.Signature, reason, retry = s.Verdict, s.ID, s.Reason, s.Retry
			break
		}
	}
	if f.Verdict == "" || r.Verdict == Real {
		return
	}
	f.Fingerprint = Fingerprint(f.Test, f.Text)
	*r = Result{Verdict: f.Verdict, Retry: retry, Signature: f.Signature, Reason: reason, Fingerprint: f.Fingerprint,
		Cause: &Line{Number: number, Text: f.Text}, Excerpt: &Excerpt{number, number, f.Text},
		Tests: strings.Fields(f.Test), Failures: []Failure{f}, OwnWork: f.Verdict == Real}
}

// Fingerprint identifies a failure from run to run, by its test and the gist of its error.
func Fingerprint(test, text string) string {
	sum := sha256.Sum256([]byte(test + "\n" + numbers.ReplaceAllString(text, "0")))
	return fmt.Sprintf("v1:%x", sum[:8])
}
