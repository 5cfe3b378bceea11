// Package logtext turns the bytes of a CI log into the lines that a person would see.
package logtext

import (
	"bytes"
	"io"
	"sync"
)

const (
	bufferSize = 256 << 10
	// Of a line that outgrows the buffer, this much of each end is kept.
	keptRaw = 32 << 10
	// MaxLine bounds a cleaned line, in bytes.
	MaxLine = 4 << 10
)

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// Read calls visit with each cleaned line, in one pass and in constant memory.
// The text is valid UTF-8 without control characters other than tabs, and is
// overwritten after the call.
func Read(source io.Reader, visit func(text []byte)) error {
	source, err := decode(source)
	if err != nil {
		return err
	}
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)

	var lines cleaner
	for held, first := 0, true; ; first = false {
		n, err := fill(source, buffer[held:])
		ended := err == io.EOF //nolint:errorlint // an error that wraps io.EOF is a broken connection
		if err != nil && !ended {
			return err
		}
		rest := buffer[:held+n]
		lines.carets = bytes.Contains(rest, []byte(caretEscape))
		separator := byte('\n')
		if first && ended && bytes.IndexByte(rest, '\n') < 0 {
			separator = '\r'
		}
		for end := bytes.IndexByte(rest, separator); end >= 0; end = bytes.IndexByte(rest, separator) {
			visit(lines.clean(rest[:end]))
			rest = rest[end+1:]
		}
		switch {
		case ended && len(rest) > 0:
			visit(lines.clean(rest))
			return nil
		case ended:
			return nil
		case len(rest) == bufferSize:
			held = keptRaw + copy(buffer[keptRaw:], rest[bufferSize-keptRaw:])
		default:
			held = copy(buffer[:], rest)
		}
	}
}
