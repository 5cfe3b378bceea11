package logtext

import (
	"bytes"
	"encoding/json"
)

// linesToTell is how many lines may pass before a log shows that it has columns.
const linesToTell = 5

// prefixes strips what CI systems and wrappers put before a program's own text.
type prefixes struct {
	lines      int
	columns    bool // `gh run view --log` puts the job and the step before each line
	columnless bool // it is certain that this log has none
	gap        int  // spaces after a time of day: Jenkins writes one or two
	strays     int  // lines of a bare "nl", which some of Travis's macOS workers put before every line
}

func (p *prefixes) withoutColumns(raw []byte) []byte {
	if p.columnless {
		return raw
	}
	return p.stripColumns(raw)
}

func (p *prefixes) stripColumns(raw []byte) []byte {
	p.lines++
	_, rest, _ := bytes.Cut(raw, []byte("\t"))
	_, rest, found := bytes.Cut(rest, []byte("\t"))
	p.columns = p.columns || found && stampLength(bytes.TrimPrefix(rest, []byte("\ufeff"))) > 0
	p.columnless = !p.columns && p.lines >= linesToTell
	if found && p.columns {
		return rest
	}
	return raw
}

// mayOpenPrefix has the bytes that strip and goTestOutput look behind.
var mayOpenPrefix = byteSet("0123456789[#@{abcdefghijklmnopqrstuvwxyz")

// mayHavePrefix spares most lines that open with such a byte a closer look.
func mayHavePrefix(text []byte) bool {
	switch c := text[0]; {
	case c == '[':
		return len(text) > 1 && isDigit(text[1])
	case isDigit(c):
		return len(text) > 7 && (text[2] == ':' && text[5] == ':' || text[4] == '-')
	case c == '#' || c == '{':
		return true
	}
	return HasPrefix(text, "nl") || HasPrefix(text, "travis_") || HasPrefix(text, "section_") || labelLength(text) > 0
}

func (p *prefixes) strip(text []byte) []byte {
	for len(text) > 0 {
		n := 0
		switch c := text[0]; {
		case isDigit(c) || c == '[' && len(text) > 1 && isDigit(text[1]):
			if n = stampLength(text); n == 0 {
				n = p.clockLength(text)
			}
		case c == '#':
			n = buildKitLength(text)
		case c == 'n' && HasPrefix(text, "nl") && (p.strays > 1 || len(text) == 2):
			p.strays, n = p.strays+1, 2
		case c >= 'a' && c <= 'z' || c == '@':
			n = labelLength(text)
		}
		if n == 0 {
			break
		}
		text = text[n:]
	}
	return text
}

// actionsStamp is the length of "2025-07-04T14:32:14.5612144Z ".
const actionsStamp = 29

// hasActionsStamp may miss one before a short text or a digit, which stampLength does not.
func hasActionsStamp(t []byte) bool {
	return len(t) > actionsStamp && t[27] == 'Z' && t[28] == ' ' && t[29] != '0' && t[4] == '-' && t[7] == '-' && t[10] == 'T' && t[13] == ':' && t[16] == ':' && t[19] == '.'
}

// stampLength measures "2025-07-04T14:32:14.5612144Z ", bare or in brackets,
// with the stream number that GitLab adds.
func stampLength(text []byte) int {
	i := 0
	if HasPrefix(text, "[") {
		i = 1
	}
	if t := text[i:]; len(t) < 19 || t[4] != '-' || t[7] != '-' || t[10] != 'T' || t[13] != ':' || t[16] != ':' || !isDigit(t[0]) || !isDigit(t[18]) {
		return 0
	}
	if i == 0 && hasActionsStamp(text) {
		return actionsStamp
	}
	for i += 19; i < len(text) && (isDigit(text[i]) || text[i] == '.' || text[i] == ':' || text[i] == '+' || text[i] == '-'); {
		i++
	}
	for _, optional := range []byte("Z]") {
		if i < len(text) && text[i] == optional {
			i++
		}
	}
	if rest := text[i:]; (fits(rest, " 00O") || fits(rest, " 00E")) && (len(rest) == 4 || rest[4] == ' ' || rest[4] == '+') {
		return min(i+5, len(text))
	}
	return pastSpace(text, i)
}

// clockLength measures "14:32:14 ", "[14:32:14] " or the "[14:32:14]: ▸ " of fastlane.
func (p *prefixes) clockLength(text []byte) int {
	if fits(text, "[00:00:00]:") {
		if HasPrefix(text[11:], " ▸ ") {
			return 11 + len(" ▸ ")
		}
		return pastSpace(text, 11)
	}
	if fits(text, "[00:00:00]") {
		return pastSpace(text, 10)
	}
	if !fits(text, "00:00:00") || pastSpace(text, 8) == 0 {
		return 0
	}
	if spaces := len(text) - 8 - len(bytes.TrimLeft(text[8:], " ")); 8+spaces < len(text) && (p.gap == 0 || spaces < p.gap) {
		p.gap = min(spaces, 2)
	}
	return min(8+p.gap, len(text))
}

// buildKitLength measures "#11 4.212 ".
func buildKitLength(text []byte) int {
	i := 1
	for _, after := range []byte(" .") {
		end := pastDigits(text, i)
		if end == i || end == len(text) || text[end] != after {
			return 0
		}
		i = end + 1
	}
	return pastSpace(text, pastDigits(text, i))
}

const longestLabel = 100

// labelLength measures the name that a tool which runs several programs puts before the output of each.
func labelLength(text []byte) int {
	i := 0
	for _, c := range text[:min(len(text), longestLabel)] {
		if !isPackageByte[c] {
			break
		}
		i++
	}
	if i+2 >= len(text) || text[i] != ' ' && text[i] != ':' {
		return 0
	}
	if text[i] == ' ' && i > 2 && isDigit(text[i-1]) && (text[i-2] == '-' || text[i-2] == '_') {
		return composeLength(text, i)
	}
	if task := text[i+1]; task == 't' || task == 'b' || task == 'l' {
		return taskLength(text, i)
	}
	return 0
}

// composeLength measures "web-1  | ", whose name ends at i.
func composeLength(text []byte, i int) int {
	if rest := bytes.TrimLeft(text[i:], " "); HasPrefix(rest, "|") {
		return pastSpace(text, len(text)-len(rest)+1)
	}
	return 0
}

// taskLength measures the "web:test: " of Turborepo and the "packages/web test: " of pnpm, whose name ends at i.
func taskLength(text []byte, i int) int {
	task := text[i+1:]
	if !HasPrefix(task, "test") && !HasPrefix(task, "build") && !HasPrefix(task, "lint") && !HasPrefix(task, "typecheck") {
		return 0
	}
	if text[i] == ' ' && bytes.IndexByte(text[:i], '/') < 0 {
		return 0
	}
	for i++; i < len(text) && (isPackageByte[text[i]] || text[i] == ':'); {
		i++
	}
	if text[i-1] != ':' {
		return 0
	}
	return pastSpace(text, i)
}

var isPackageByte = byteSet("abcdefghijklmnopqrstuvwxyz0123456789@/-_")

func byteSet(members string) (set [256]bool) {
	for _, c := range []byte(members) {
		set[c] = true
	}
	return set
}

// goTestOutput unwraps an event of `go test -json`.
func goTestOutput(text []byte) ([]byte, bool) {
	if !HasPrefix(text, `{"Time":"`) && !HasPrefix(text, `{"ImportPath":"`) || !bytes.Contains(text, []byte(`"Action":"`)) {
		return nil, false
	}
	var event struct{ Output string }
	if json.Unmarshal(text, &event) != nil {
		return nil, false
	}
	return []byte(event.Output), true
}

// fits reports whether text begins like the shape, in which 0 stands for any digit.
func fits(text []byte, shape string) bool {
	if len(text) < len(shape) {
		return false
	}
	for i := range len(shape) {
		if text[i] != shape[i] && (shape[i] != '0' || !isDigit(text[i])) {
			return false
		}
	}
	return true
}

// pastSpace returns where the text after a prefix of length i begins, or 0 if the prefix runs on.
func pastSpace(text []byte, i int) int {
	switch {
	case i == len(text):
		return i
	case text[i] == ' ':
		return i + 1
	}
	return 0
}

func pastDigits(text []byte, i int) int {
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return i
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
