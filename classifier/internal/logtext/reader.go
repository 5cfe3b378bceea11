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
		if first && ended && bytes.IndexByte(rest, '\n') < 0 { // the lines of the old Mac OS
			rest = bytes.ReplaceAll(rest, []byte("\r"), []byte("\n"))
		}
		rest = lines.split(rest, visit)
		switch {
		case ended && len(rest) > 0:
			visit(lines.clean(rest, false))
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

// split visits the whole lines of text, and returns what is left.
func (c *cleaner) split(text []byte, visit func(text []byte)) []byte {
	for {
		// In most lines, the first unprintable byte is the line's end.
		length := printable(text)
		end := length
		for end < len(text) && text[end] == '\r' {
			end++
		}
		plain := end < len(text) && text[end] == '\n'
		if !plain {
			more := bytes.IndexByte(text[end:], '\n')
			if more < 0 {
				return text
			}
			end += more
			length = end
		}
		if isContinuation(text[end+1:]) {
			if rest, joined := c.join(text[:end], text[end+1:], visit); joined {
				text = rest
				continue
			}
		}
		if line := text[:length]; plain && c.isBare(line) {
			visit(line)
		} else {
			visit(c.clean(line, plain))
		}
		text = text[end+1:]
	}
}
