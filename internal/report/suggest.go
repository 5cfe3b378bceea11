package report

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/config"
	"github.com/mulligan-ci/mulligan/internal/stats"
)

const (
	mostSuggestions = 5
	mostTried       = 50
	longestPattern  = 160 // characters of the error that it is made from
	longestID       = 40
)

// Suggest writes a signature for the first few failures that want one.
func Suggest(failures []stats.Failure, inForce []ci.Signature, wants func(stats.Failure) bool) {
	taken := map[string]bool{}
	for _, s := range inForce {
		taken[strings.ToLower(s.ID)] = true
	}
	made, tried := 0, 0
	for i := 0; i < len(failures) && made < mostSuggestions && tried < mostTried; i++ {
		f := &failures[i]
		if !wants(*f) || f.Text == "" {
			continue
		}
		tried++
		id := freshID(f, taken)
		text := signatureYAML(id, f)
		// The parser refuses a pattern that is too loose.
		if parsed, err := config.Parse([]byte(text)); err == nil && len(parsed.Warnings) == 0 {
			f.Suggestion, taken[id] = text, true
			made++
		}
	}
}

func signatureYAML(id string, f *stats.Failure) string {
	line, _, _ := strings.Cut(strings.TrimSpace(f.Text), "\n")
	text := fmt.Sprintf("signatures:\n  - id: %s\n    verdict: flaky\n    pattern: %s\n", id, yamlString(patternFor(line)))
	if f.Test != "" {
		text += fmt.Sprintf("    test: %s\n", yamlString(f.Test))
	}
	if f.Reruns.Count == 0 {
		text += "    retry: false  # no re-run of it has passed yet\n"
	}
	return text
}

func yamlString(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// varying matches what differs from one occurrence of an error to the next, or
// can't stand in a line of YAML or in the umbrella as it is.
var varying = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?P<any>\[redacted\]|\s*(?:\.\.\.|…)\s*|<!--|\p{C}+|/tmp/\S+)` +
		`|(?P<hex>\b0x[0-9a-f]+\b|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{7,}\b)` +
		`|(?P<decimal>\b\d+(?:\.\d+)+(?:e[-+]?\d+)?)|(?P<number>\b\d+)`)
})

// patternFor returns a pattern for an error line, with its numbers left open.
func patternFor(line string) string {
	if runes := []rune(line); len(runes) > longestPattern {
		line = string(runes[:longestPattern])
		line = line[:max(strings.LastIndexByte(line, ' '), len(string(runes[:longestPattern/2])))]
	}
	forms := []string{`.*`, `[\w-]+`, `[\d.e+-]+`, `\d+`}
	var pattern strings.Builder
	end := 0
	for _, match := range varying().FindAllStringSubmatchIndex(line, -1) {
		pattern.WriteString(regexp.QuoteMeta(line[end:match[0]]))
		for i, form := range forms {
			if match[2*i+2] >= 0 {
				pattern.WriteString(form)
			}
		}
		end = match[1]
	}
	pattern.WriteString(regexp.QuoteMeta(line[end:]))
	if end < len(line) {
		return strings.TrimPrefix(pattern.String(), ".*")
	}
	return strings.TrimPrefix(strings.TrimSuffix(pattern.String(), ".*"), ".*")
}

// freshID makes an id of the first words of a failure's name.
func freshID(f *stats.Failure, taken map[string]bool) string {
	test := f.Test[strings.LastIndexAny(f.Test, ":/")+1:]
	words := strings.FieldsFunc(strings.ToLower(test+" "+f.Text), func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) })
	stem := ""
	for _, word := range words[:min(len(words), 5)] {
		if len(stem)+len(word) < longestID {
			stem += "-" + word
		}
	}
	if stem = strings.TrimPrefix(stem, "-"); stem == "" {
		stem = "failure"
	}
	id := stem
	for n := 2; taken[id]; n++ {
		id = fmt.Sprint(stem, "-", n)
	}
	return id
}
