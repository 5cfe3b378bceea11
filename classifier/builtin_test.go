package classifier

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestBuiltinSignaturesPassTheirOwnCheck(t *testing.T) {
	sentence := regexp.MustCompile(`^[A-Z][^.]+\.$`)
	seen := map[string]bool{}
	for _, s := range Builtin() {
		if warning, err := s.Check(); warning != "" || err != nil {
			t.Errorf("%s: %s %v", s.ID, warning, err)
		}
		if seen[s.ID] || !sentence.MatchString(s.Reason) || len(s.Reject) == 0 {
			t.Errorf("%s needs an id of its own, a reason of one sentence and an example to reject", s.ID)
		}
		seen[s.ID] = true
	}
	if !seen["dns-failure"] || !seen["disk-full"] {
		t.Error("an id that users rely on is gone")
	}
}

func TestEveryWordingHasAnExample(t *testing.T) {
	if files, _ := packFiles.ReadDir("signatures"); len(files) != len(families) {
		t.Errorf("%d files, but %d families", len(files), len(families))
	}
	for _, family := range families {
		entries, err := readFamily(family)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range entries {
			for _, wording := range e.Any {
				if !slices.ContainsFunc(e.Match, regexp.MustCompile("(?m)"+shorthands.Replace(wording)).MatchString) {
					t.Errorf("%s: no example matches %s", e.ID, wording)
				}
			}
		}
	}
}

func TestHostMeansAnotherMachine(t *testing.T) {
	host := regexp.MustCompile("^" + shorthands.Replace("<host>") + "$")
	for _, name := range strings.Fields("dl.example.com 10.0.0.4 198.51.100.4 172.65.0.4 128.0.0.1 [2001:db8::4]") {
		if !host.MatchString(name) {
			t.Errorf("%s is another machine", name)
		}
	}
	for _, name := range strings.Fields("localhost postgres 127.0.0.1 0.0.0.0 172.17.0.2 [::1]") {
		if host.MatchString(name) {
			t.Errorf("%s is the job's own", name)
		}
	}
}
