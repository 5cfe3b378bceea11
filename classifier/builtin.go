package classifier

import (
	"bytes"
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed signatures/*.yaml
var packFiles embed.FS

// families names the pack's files. Where several signatures match one failure
// the first wins, so the specific come before the general.
var families = []string{
	"machine", "runners", "jenkins", "kubernetes", "emulators", "locks", "dns",
	"docker", "artifacts", "git", "http", "network", "registries", "services", "transfers", "gitlab",
}

// shorthands stand, in the pack's patterns, for what many of them share.
var shorthands = strings.NewReplacer(
	// Another machine: a name with a dot, or an address that is neither loopback nor of Docker's own networks.
	"<host>", `(?:\b(?:[\w-]+\.)+[A-Za-z]{2,}\b|\b(?:[1-9]\d?|1[013-689]\d|12[0-689]|17[013-9]|2\d\d)(?:\.\d+){3}|172\.(?:\d|1[0-6]|[2-9]\d|\d{3})\.\d+\.\d+|\[[23f][\da-f:]+\])`,
	// What follows a status, but not a count or a size.
	"<end>", `(?:$|[^\w ,.:]|[,.:](?:$|\D)|\s+(?:(?-i:[^a-z\s])|(?:for|from|on|while|when|at)\b))`,
	// The words with which HTTP clients bring in the status of a failed request.
	"<status>", `(?:returned error: |HTTP [Ee]rror:? |[Uu]nexpected HTTP (?:response|status|status code): |unsuccessful status code: |`+
		`Received status code |status code does not indicate success: |Server returned HTTP response code: |Response [Cc]ode:? |`+
		`remote server returned an error: \(|HTTP status \w+ error \(|HTTP response from .*, got |bad response [\w -]*|`+
		`Transfer finalized, status: |(?:transfer failed|Could not transfer).*status(?: code)?: |Return code is: |GET returned |`+
		`could not be downloaded \(HTTP/\S+ |HTTPError: HTTP |Error: HTTP |Status code: |server returned code |Download failed with status |`+
		`unexpected status(?: code)?(?: from \w+ request to)? https?://\S+ |\d\d:\d\d ERROR )`,
)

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
				ID: e.ID, Verdict: Infrastructure, Reason: e.Reason, Patterns: e.patterns(), Retry: true,
				Match: e.Match, Reject: e.Reject, Builtin: true, Machine: e.Machine,
			})
		}
	}
	return signatures
})

// packEntry is a signature as the pack's files write it.
type packEntry struct {
	ID, Reason    string
	Machine       bool
	After         string   // if set, an earlier line must match this
	Any           []string // the ways in which tools word the fault
	Match, Reject []string
}

func (e packEntry) patterns() []string {
	anyOf := shorthands.Replace("(?:" + strings.Join(e.Any, ")|(?:") + ")")
	if e.After == "" {
		return []string{anyOf}
	}
	return []string{shorthands.Replace(e.After), anyOf}
}

func readFamily(family string) ([]packEntry, error) {
	text, err := packFiles.ReadFile("signatures/" + family + ".yaml")
	if err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	var entries []packEntry
	err = decoder.Decode(&entries)
	return entries, err
}
