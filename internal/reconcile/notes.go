package reconcile

import (
	"regexp"
	"strings"
	"sync"

	"github.com/mulligan-ci/mulligan/classifier"
	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/render"
)

const maxNote = 300

// bareResult matches a status such as "Your tests failed on CircleCI" or "Build #12 failed (3 minutes)".
var bareResult = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:[\w#.-]+ ){0,4}(?:build|tests?|pipeline|job|workflow|run|check|deployment|commit)(?: #?[\d.]+)? ` +
		`(?:has )?(?:failed|failure|errored|cannot be built)(?: (?:on|in|after) [\w ,]+| \(.*\))?[.!]?$`)
})

// weighNotes serves a job of which a service outside Actions says only that it
// failed or never ran. Its word is shown, but is no evidence against the author.
func (r logReader) weighNotes(reading *ci.Reading, job ci.Job, notes []string, result classifier.Result) {
	_, outside := r.provider.(ci.Outside)
	fromLog := result.Cause != nil && result.Cause.Number > 0
	if (!outside && !r.run.Foreign) || len(notes) == 0 || fromLog || result.OwnWork || result.Signature != "" || job.Result != ci.Failed {
		return
	}
	switch failures := reading.Failures; {
	case len(failures) == 0:
		line, _, _ := strings.Cut(strings.TrimSpace(classifier.Redact(notes[0])), "\n")
		reading.Failures = []ci.Failure{{Text: render.Shorten(line, maxNote), Verdict: ci.Unknown}}
	case len(failures) == 1 && failures[0].Test == "" && (outside || bareResult().MatchString(failures[0].Text)):
		reading.Verdict, failures[0].Verdict = ci.Unknown, ci.Unknown
	}
}
