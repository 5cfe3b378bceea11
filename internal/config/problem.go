package config

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Problem is an error or a warning. Its message may quote the file.
type Problem struct {
	Line    int // from 1
	Message string
}

func (p Problem) String() string { return fmt.Sprintf("line %d: %s", p.Line, p.Message) }

// Problems is the error that Parse returns: all that is wrong, in file order.
type Problems []Problem

// Error has a line for each problem.
func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// quote shows a value from the file, short and on one line.
func quote(value string) string {
	const limit = 60
	if runes := []rune(value); len(runes) > limit {
		value = string(runes[:limit]) + "…"
	}
	return strconv.Quote(value)
}

// closest returns the choice that word is probably a misspelling of, or "".
func closest(word string, choices []string) string {
	word = strings.ToLower(word)
	best, least := "", max(2, len(word)/3)+1
	for _, choice := range choices {
		distance := levenshtein.ComputeDistance(word, choice)
		if len(word) >= 4 && (strings.HasPrefix(choice, word) || strings.HasPrefix(word, choice)) {
			distance = min(distance, 2)
		}
		if distance < least && distance < len(word) {
			best, least = choice, distance
		}
	}
	return best
}

// oneOf returns "a, b or c".
func oneOf(choices []string) string {
	last := len(choices) - 1
	if last == 0 {
		return choices[0]
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}
