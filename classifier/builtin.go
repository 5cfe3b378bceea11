package classifier

import (
	"bytes"
	"embed"
	"fmt"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed signatures/*.yaml
var packFiles embed.FS

// families names the pack's files. Where several signatures match one failure
// the first wins, so the specific come before the general.
var families = []string{"machine", "network"}

// Builtin returns the built-in pack, in order of priority. The caller may
// change the list, but not the lists within its signatures.
func Builtin() []Signature { return slices.Clone(pack()) }

var pack = sync.OnceValue(func() []Signature {
	var signatures []Signature
	for _, family := range families {
		entries, err := readFamily(family)
		if err != nil {
			panic(fmt.Sprintf("built-in signatures %q: %v", family, err))
		}
		for _, e := range entries {
			signatures = append(signatures, Signature{
				ID: e.ID, Verdict: Infrastructure, Reason: e.Reason, Patterns: e.Patterns, Retry: true,
				Match: e.Match, Reject: e.Reject, Builtin: true, Machine: e.Machine,
			})
		}
	}
	return signatures
})

type packEntry struct {
	ID, Reason              string
	Machine                 bool
	Patterns, Match, Reject []string
}

func readFamily(family string) ([]packEntry, error) {
	text, err := packFiles.ReadFile("signatures/" + family + ".yaml")
	if err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	var entries []packEntry
	return entries, decoder.Decode(&entries)
}
