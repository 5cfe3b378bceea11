package config

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// normalize undoes what editors and web pages do to a file: other encodings,
// byte order marks, other line ends and non-breaking spaces.
func normalize(file []byte) string {
	if from := encodingOf(file); from != nil {
		if decoded, err := from.NewDecoder().Bytes(file); err == nil {
			file = decoded
		}
	}
	text := strings.TrimRight(string(file), "\x1a")
	for _, pair := range [][2]string{{"\uFEFF", ""}, {"\r\n", "\n"}, {"\r", "\n"}, {"\u00A0", " "}} {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}

// encodingOf returns nil for UTF-8.
func encodingOf(file []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(file, []byte{0xFF, 0xFE}), len(file) > 1 && file[0] != 0 && file[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(file, []byte{0xFE, 0xFF}), len(file) > 1 && file[0] == 0 && file[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case !utf8.Valid(file):
		return charmap.Windows1252
	}
	return nil
}

// documents returns the YAML documents that hold something.
func documents(text string) ([]*yaml.Node, error) {
	var all []*yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		if len(document.Content) > 0 && !isNull(document.Content[0]) {
			all = append(all, document.Content[0])
		}
	}
}

// syntaxProblem finds the line of a YAML error. The library names the line on
// which the enclosing block began, or none, so the culprit is the first line
// from there on at which the file, cut short, fails in the same way.
func syntaxProblem(text string, err error) Problem {
	named, message := splitYAMLError(err)
	lines := strings.SplitAfter(strings.TrimRight(text, "\n"), "\n")
	from := min(max(named, 1), len(lines))
	line := from + sort.Search(len(lines)-from, func(i int) bool {
		_, err := documents(strings.Join(lines[:from+i], ""))
		if err == nil {
			return false
		}
		_, same := splitYAMLError(err)
		return same == message
	})
	return Problem{line, "not valid YAML: " + message + syntaxHint(message, lines[line-1])}
}

func splitYAMLError(err error) (line int, message string) {
	parts := regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`).FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(parts[1])
	return line, parts[2]
}

func syntaxHint(message, line string) string {
	switch {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return "; indent with spaces, not tabs"
	case strings.Contains(message, "escape"):
		return "; put a pattern in single quotes, in which a backslash is plain text"
	case strings.Contains(message, "anchor"), strings.Contains(message, "alphabetic or numeric"):
		return "; put a name that begins with * in single quotes"
	case strings.Contains(message, "mapping values"):
		return "; check the indentation, and put text that holds \": \" in single quotes"
	}
	return ""
}
