package config

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// Normalize undoes what editors and web pages do to a file: other encodings,
// byte order marks, other line ends and invisible spaces.
func Normalize(file []byte) string {
	if from := encodingOf(file); from != nil {
		if decoded, err := from.NewDecoder().Bytes(file); err == nil {
			file = decoded
		}
	}
	text := strings.TrimRight(string(file), "\x1a")
	for _, pair := range [][2]string{{"\uFEFF", ""}, {"\u200B", ""}, {"\r\n", "\n"}, {"\r", "\n"}, {"\u00A0", " "}} {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.Trim(line, " \t") == "" { // YAML refuses a tab even on a blank line
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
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
