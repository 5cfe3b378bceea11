package classifier

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// scenario is a short log that we wrote, with what must be made of it. In
// testdata/scenarios, each begins with "#### VERDICT [SIGNATURE] [raw] | NAME"
// and perhaps a line "tests: A; B". A » marks the lines that may be named as the
// cause. Unless it is raw, the log is the output of a failed Actions step.
type scenario struct {
	name, signature, log string
	verdict              Verdict
	tests                []string
	causes               []int
}

const stepHeader = "##[group]Run ./ci.sh\n./ci.sh\nshell: /usr/bin/bash -e {0}\n##[endgroup]\n"

func failedStep(output string) string {
	return stepHeader + output + "\n##[error]Process completed with exit code 1.\nPost job cleanup.\n"
}

func scenarios(t testing.TB) []scenario {
	files, _ := filepath.Glob("testdata/scenarios/*.txt")
	var all []scenario
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range strings.Split(string(text), "\n#### ")[1:] {
			all = append(all, parseScenario(entry))
		}
	}
	return all
}

func parseScenario(entry string) scenario {
	heading, log, _ := strings.Cut(entry, "\n")
	wanted, name, _ := strings.Cut(heading, " | ")
	wanted, raw := strings.CutSuffix(wanted, " raw")
	verdict, signature, _ := strings.Cut(wanted, " ")
	s := scenario{name: name, verdict: Verdict(verdict), signature: signature}
	if rest, named := strings.CutPrefix(log, "tests: "); named {
		var tests string
		tests, log, _ = strings.Cut(rest, "\n")
		s.tests = strings.Split(tests, "; ")
	}
	if last := log[strings.LastIndexByte(log, '\n')+1:]; !raw && (strings.Contains(last, "##[error]") || strings.HasPrefix(last, "Post job")) {
		log = stepHeader + log + "\n"
	} else if !raw {
		log = failedStep(log)
	}
	for i, line := range strings.Split(log, "\n") {
		if strings.HasPrefix(line, "»") {
			s.causes = append(s.causes, i+1)
		}
	}
	s.log = strings.ReplaceAll(log, "»", "")
	return s
}

var builtinOnly = sync.OnceValue(func() *Classifier {
	c, err := New(Builtin(), Options{})
	if err != nil {
		panic(err)
	}
	return c
})

func classify(t testing.TB, c *Classifier, log string, job Job) Result {
	t.Helper()
	result, err := c.Classify(strings.NewReader(log), job)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestScenarios(t *testing.T) {
	for _, s := range scenarios(t) {
		got := classify(t, builtinOnly(), s.log, Job{})
		switch {
		case got.Verdict != s.verdict || got.Retry != (s.verdict == Infrastructure) || s.signature != "" && got.Signature != s.signature:
			t.Errorf("%s: got %s %s, want %s %s: %+v", s.name, got.Verdict, got.Signature, s.verdict, s.signature, got.Cause)
		case (got.Cause == nil) != (s.verdict == Unknown), len(s.causes) > 0 && !slices.Contains(s.causes, got.Cause.Number):
			t.Errorf("%s: the cause is %+v, want one of the lines %v", s.name, got.Cause, s.causes)
		case s.tests != nil && (!slices.Equal(got.Tests, s.tests) || !got.OwnWork):
			t.Errorf("%s: the tests are %q, want %q", s.name, got.Tests, s.tests)
		}
	}
}
