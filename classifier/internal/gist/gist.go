// Package gist reduces an error to the words that stay the same from run to run.
//
// Stored fingerprints are hashes of its output. Any change to that output
// needs a new fingerprint version.
package gist

import (
	"strings"
	"unicode"
)

// Error returns the words and comparisons of a message, without numbers,
// addresses, times, directories and temporary names.
func Error(text string) string {
	var words []string
	afterNumber := false
	// A browser shows an annotation with this label, and the log's file without.
	text = strings.TrimSpace(text)
	for strings.HasPrefix(text, "Error: ") {
		text = text[len("Error: "):]
	}
	for field := range strings.FieldsSeq(text) {
		if isComparison(field) {
			words = append(words, field)
			continue
		}
		for word := range strings.FieldsFuncSeq(withoutDirectories(field), isSeparator) {
			switch letters := withoutDigits(word); {
			case letters == "" || isRandom(word) || isDigit(word[0]) || isCalendar(word):
				afterNumber = true
			case afterNumber && isUnit(word):
			default:
				words, afterNumber = append(words, letters), false
			}
		}
	}
	return strings.Join(words, " ")
}

// Test returns a test's name without the addresses and temporary paths that a
// parameter may bring in. Numbers stay: they tell one case from the next.
func Test(name string) string {
	fields := strings.Fields(name)
	for i, field := range fields {
		field = field[:temporaryFrom(field)]
		if before, address, found := strings.Cut(field, "0x"); found && len(address)-len(strings.TrimLeft(address, hexDigits)) >= 8 {
			field = before + strings.TrimLeft(address, hexDigits)
		}
		fields[i] = field
	}
	return strings.Join(fields, " ")
}

// withoutDirectories keeps a URL's host and a path's last part.
func withoutDirectories(field string) string {
	if scheme, rest, found := strings.Cut(field, "://"); found && !strings.HasSuffix(scheme, "file") {
		host, _, _ := strings.Cut(rest, "/")
		return host[strings.LastIndexByte(host, '@')+1:]
	}
	if from := temporaryFrom(field); from < len(field) {
		if isSourceFile(field) {
			return field[strings.LastIndexAny(field, `/\`)+1:]
		}
		return ""
	}
	return field[strings.LastIndexAny(field, `/\`)+1:]
}

// temporaryFrom returns where a temporary path begins in field, or its length.
func temporaryFrom(field string) int {
	if strings.ContainsAny(field, `/\`) {
		for _, directory := range [...]string{"/tmp/", "/var/folders/", "/_temp/", "/dev/shm/", `\Temp\`, `\_temp\`, "/Temp/"} {
			if i := strings.Index(field, directory); i >= 0 {
				return i
			}
		}
	}
	return len(field)
}

// isSourceFile recognises "name.c:12", which keeps its name wherever it was built.
func isSourceFile(field string) bool {
	name, line, found := strings.Cut(field[strings.LastIndexAny(field, `/\`)+1:], ":")
	return found && line != "" && isDigit(line[0]) && strings.Contains(name, ".") && !strings.HasPrefix(name, "tmp")
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func withoutDigits(word string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, word)
}
