package classifier

import (
	"strings"
	"testing"
)

func withPatterns(patterns ...string) Signature { return Signature{Verdict: Flaky, Patterns: patterns} }

func TestCheckRefuses(t *testing.T) {
	refusals := map[string][]Signature{
		"is required":          {{}},
		"not both":             {{Contains: "GPU hang", Patterns: []string{"GPU hang"}}},
		"missing closing )":    {withPatterns(`fault (node`)},
		"no look-ahead":        {withPatterns(`fault(?! ok)`), withPatterns(`(?<!no )fault`)},
		"no back-references":   {withPatterns(`(node) \1`)},
		"empty line":           {withPatterns(``), withPatterns(`.*`), withPatterns(`^$`), withPatterns(`GPU hang|`), withPatterns(`GPU hang`, `x?`)},
		"needs a line break":   {withPatterns(`GPU hang\nreset`), {Contains: "GPU hang\nreset"}},
		"ordinary output":      {{Contains: "exit code 1"}, {Contains: " "}, withPatterns(`FAIL`, `exit status`)},
		"match its example":    {{Contains: "GPU hang", Match: []string{"GPU hang", "gpu hang"}}},
		"a line for each":      {{Patterns: []string{"GPU hang", "reset"}, Match: []string{"reset\nGPU hang"}}},
		"that it must reject":  {{Contains: "GPU hang", Reject: []string{"no GPU hang"}}},
		`such as "exit code 1`: {withPatterns(`^exit code \d+$`)},
	}
	for _, loose := range []string{
		`.`, `.+`, `\w+`, `\d+`, `^\s+$`, `e`, `error`, `(?i)ERROR:`, `Error.*`, `FAIL`, `--- FAIL: \w+`, `failed`, `exit code [1-9]`,
		`\d\d:\d\d:\d\d`, `^\d{4}-\d\d-\d\dT`, `GPU hang|error`, `Traceback`, `npm ERR!`, `[0-9a-f]{40}`, `https?://`, `test`,
	} {
		refusals["ordinary output"] = append(refusals["ordinary output"], withPatterns(loose))
	}
	for want, signatures := range refusals {
		for _, s := range signatures {
			if _, err := s.Check(); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q %q: got %v, want %q", s.Patterns, s.Contains, err, want)
			}
		}
	}
}

func TestCheckAccepts(t *testing.T) {
	for _, s := range []Signature{
		withPatterns(`Memory access fault by GPU node-\d+`), withPatterns(`exit code 137`), withPatterns(`--- FAIL: TestUpload`),
		{Contains: "a (b [c"},
		{Patterns: []string{`FAIL`, `lease \d+ expired`}, Match: []string{"FAIL x\r\nnoise\r\nlease 4 expired\r\n"}, Reject: []string{"lease 4 expired"}},
		{Contains: "AssertionError", Test: "test_gpu_*"},
		{Contains: "Segmentation fault", Verdict: Real},
	} {
		if warning, err := s.Check(); warning != "" || err != nil {
			t.Errorf("%q %q: %q, %v", s.Patterns, s.Contains, warning, err)
		}
	}
}

func TestCheckWarns(t *testing.T) {
	for pattern, want := range map[string]string{`[A-Z]{3}-\d{5}`: "every line", `Segmentation fault`: "new bugs too"} {
		if warning, err := withPatterns(pattern).Check(); err != nil || !strings.Contains(warning, want) {
			t.Errorf("%q: %q, %v", pattern, warning, err)
		}
	}
}
