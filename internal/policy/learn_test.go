package policy

import (
	"testing"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

func TestLearningTakesThreePlaces(t *testing.T) {
	two := []ci.Recovery{{Pull: 1, Commit: "a"}, {OnDefault: true, Commit: "b"}}
	for name, c := range map[string]struct {
		third ci.Recovery
		want  bool
	}{
		"another pull request":            {ci.Recovery{Pull: 2, Commit: "c"}, true},
		"another default-branch commit":   {ci.Recovery{OnDefault: true, Commit: "c"}, true},
		"the same pull request, later on": {ci.Recovery{Pull: 1, Commit: "c"}, false},
		"the same default-branch commit":  {ci.Recovery{OnDefault: true, Commit: "b"}, false},
		"a fork":                          {ci.Recovery{Pull: 2, Commit: "c", Fork: true}, false},
		"some other branch":               {ci.Recovery{Commit: "c"}, false},
	} {
		if _, got := Learn("v1:0123456789abcdef", append(two[:2:2], c.third), noon); got != c.want {
			t.Errorf("%s: learned is %v", name, got)
		}
	}
	if _, got := Learn("", append(two, ci.Recovery{Pull: 2}), noon); got {
		t.Error("learned a failure that has no fingerprint")
	}
}

func TestALearnedFlakeCoversItsFailureNotItsTest(t *testing.T) {
	otherwise := ci.Failure{Test: learned.Test, Fingerprint: "f-other", Verdict: ci.Real}
	if got := inForce().Apply(otherwise); got != otherwise {
		t.Errorf("got %+v", got)
	}
}
