package policy

import (
	"strconv"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

const witnessesNeeded = 3

// Witnesses returns one recovery for each pull request or default-branch
// commit among those given. Forks don't teach.
func Witnesses(recoveries []ci.Recovery) []ci.Recovery {
	var witnesses []ci.Recovery
	seen := map[string]bool{}
	for _, recovery := range recoveries {
		place := recovery.Commit
		if recovery.Pull != 0 {
			place = strconv.Itoa(recovery.Pull)
		}
		if !recovery.Fork && (recovery.Pull != 0 || recovery.OnDefault) && !seen[place] {
			seen[place] = true
			witnesses = append(witnesses, recovery)
		}
	}
	return witnesses
}

// Learn returns a flaky signature for a failure, if its recoveries within
// Memory are enough to call it one.
func Learn(fingerprint string, recoveries []ci.Recovery, now time.Time) (ci.Signature, bool) {
	return ci.Signature{
		ID:          fingerprintID(ci.Learned, fingerprint),
		Origin:      ci.Learned,
		Verdict:     ci.Flaky,
		Reason:      "It has failed and then passed on the same commit, in several places.",
		Retry:       true,
		Fingerprint: fingerprint,
		Created:     now,
	}, fingerprint != "" && len(Witnesses(recoveries)) >= witnessesNeeded
}

// Teach returns the signature that a request makes of a failure.
func Teach(fingerprint string, request ci.Request, now time.Time) ci.Signature {
	return ci.Signature{
		ID:          fingerprintID(ci.Taught, fingerprint),
		Origin:      ci.Taught,
		Verdict:     request.Verdict,
		Reason:      "A maintainer marked this failure as " + string(request.Verdict) + ".",
		Retry:       request.Verdict != ci.Real,
		Issue:       request.Issue,
		Fingerprint: fingerprint,
		TaughtBy:    request.Sender,
		Created:     now,
	}
}

func fingerprintID(origin ci.Origin, fingerprint string) string {
	return string(origin) + "-" + fingerprint[max(len(fingerprint)-8, 0):]
}
