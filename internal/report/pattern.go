package report

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	longestPattern = 160 // characters of the error that it is made from
	anything       = `.*`
)

// varying matches what differs from one occurrence of an error to the next, or
// can't stand in a line of YAML or in the umbrella as it is.
var varying = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?P<any>\[redacted\]|\.\.\.|…|<!--|\p{C}+|/tmp/\S+)` +
		`|(?P<hex>\b0x[0-9a-f]+\b|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{7,}\b)` +
		`|(?P<decimal>\b\d+(?:\.\d+)+(?:e[-+]?\d+)?)|(?P<number>\b\d+)`)
})

// patternFor returns a pattern for the first line of an error that also matches
// its other wordings. Numbers are left open, and so is any word that differs.
// If most words do, it is empty.
func patternFor(text string, wordings []string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if runes := []rune(line); len(runes) > longestPattern {
		line = string(runes[:longestPattern])
		line = line[:max(strings.LastIndexByte(line, ' '), len(string(runes[:longestPattern/2])))]
	}
	pattern, gap, lost := "", "", 0
	for word := range strings.SplitSeq(line, " ") {
		longer := pattern + gap + withNumbersOpen(word)
		if !matchesAll(longer, wordings) { // a path may still end the same way
			longer = pattern + anything + withNumbersOpen(word[strings.LastIndexAny(word, `/\`)+1:])
		}
		if gap = " "; matchesAll(longer, wordings) {
			pattern = longer
		} else {
			gap, lost = anything, lost+1
		}
	}
	if 2*lost > len(strings.Fields(line)) {
		return ""
	}
	for strings.Contains(pattern, anything+anything) {
		pattern = strings.ReplaceAll(pattern, anything+anything, anything)
	}
	return strings.TrimPrefix(strings.TrimSuffix(pattern, anything), anything)
}

func matchesAll(pattern string, texts []string) bool {
	compiled, err := regexp.Compile(pattern)
	return err == nil && !slices.ContainsFunc(texts, func(text string) bool { return !compiled.MatchString(text) })
}

func withNumbersOpen(word string) string {
	forms := []string{anything, `[\w-]+`, `[\d.e+-]+`, `\d+`}
	var pattern strings.Builder
	end := 0
	for _, match := range varying().FindAllStringSubmatchIndex(word, -1) {
		pattern.WriteString(regexp.QuoteMeta(word[end:match[0]]))
		for i, form := range forms {
			if match[2*i+2] >= 0 {
				pattern.WriteString(form)
			}
		}
		end = match[1]
	}
	return pattern.String() + regexp.QuoteMeta(word[end:])
}
