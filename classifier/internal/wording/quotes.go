package wording

import "strings"

// SplitQuotes parts what a line has in quotation marks from the rest. A quoted URL counts as the rest.
func SplitQuotes(line string) (outside, inside string) {
	var out, in []byte
	for i := 0; i < len(line); i++ {
		c := line[i]
		if c != '"' && c != '`' && (c != '\'' || i > 0 && line[i-1] != ' ' && line[i-1] != '(') {
			out = append(out, c)
			continue
		}
		quoted, _, _ := strings.Cut(line[i+1:], line[i:i+1])
		whole := line[i:min(i+len(quoted)+2, len(line))]
		if strings.HasPrefix(quoted, "http") && !strings.Contains(quoted, " ") {
			out = append(out, whole...)
		} else {
			in = append(in, whole...)
		}
		i += len(quoted) + 1
	}
	return string(out), string(in)
}
