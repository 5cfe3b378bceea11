package redact

import (
	"strings"

	"github.com/mulligan-ci/mulligan/classifier/internal/match"
)

var (
	keyEdge = match.MustParse(`-{4,5} ?(BEGIN|END) [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?-{4,5}`)
	encoded = match.MustParse(`[A-Za-z0-9+/]{16,}=*`)
)

// redactKeys blanks what stands between the markers of a private key. An
// excerpt may hold just one of the two: then what looks encoded on that side goes.
func redactKeys(text string) string {
	if !strings.Contains(text, "PRIVATE KEY") {
		return text
	}
	var out strings.Builder
	done, open := 0, false
	for _, at := range keyEdge.Regexp().FindAllStringSubmatchIndex(text, -1) {
		before, begins := text[done:at[0]], text[at[2]:at[3]] == "BEGIN"
		switch {
		case open && !begins:
			before = blank(before)
		case open || !begins:
			before = blankEncoded(before)
		}
		out.WriteString(before + text[at[0]:at[1]])
		done, open = at[1], begins
	}
	if open {
		return out.String() + blankEncoded(text[done:])
	}
	return out.String() + text[done:]
}

func blank(body string) string {
	lines := strings.Split(body, "\n")
	for i, line := range lines {
		if strings.TrimSpace(line) != "" {
			lines[i] = mark
		}
	}
	return strings.Join(lines, "\n")
}

func blankEncoded(text string) string {
	return encoded.Regexp().ReplaceAllStringFunc(text, func(run string) string {
		if strings.ContainsAny(run, "0123456789+=") && run != strings.ToLower(run) || mixesCase(run) || strings.Contains(run, "AAAA") {
			return mark
		}
		return run
	})
}

// redactKeyLine knows a line from the middle of a key without its markers: it
// ends in random base64 of just the width that PEM or OpenSSH wraps at.
func redactKeyLine(line string) string {
	end := len(strings.TrimRight(line, " \r"))
	start := end
	for start > 0 && line[start-1] != ' ' && line[start-1] != '\t' {
		start--
	}
	word := line[start:end]
	if len(word) != 64 && len(word) != 70 || strings.Trim(word, base64Alphabet) != "" || !mixesCase(word) {
		return line
	}
	return line[:start] + mark + line[end:]
}

const base64Alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
