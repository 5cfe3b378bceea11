package logtext

import "bytes"

// gitLabStamp is the length of "2026-01-21T09:47:05.094269Z 00O+", whose + continues the line before.
const gitLabStamp = 32

func isContinuation(text []byte) bool {
	return len(text) > gitLabStamp && text[gitLabStamp-1] == '+' && fits(text, "0000-00-00T00:00:00.000000Z ")
}

// join visits a line together with the pieces that continue it, and an empty line in the
// place of each. It returns the text after them, or false if there is nothing to join.
func (c *cleaner) join(line, rest []byte, visit func(text []byte)) (after []byte, joined bool) {
	if len(line) < gitLabStamp || bytes.Contains(line, []byte("section_")) {
		return rest, false
	}
	stream, pieces := line[gitLabStamp-4:gitLabStamp-1], 0
	c.joined = append(c.joined[:0], line...)
	for ; isContinuation(rest) && bytes.Equal(rest[gitLabStamp-4:gitLabStamp-1], stream); pieces++ {
		piece, more, whole := bytes.Cut(rest[gitLabStamp:], []byte("\n"))
		if !whole || bytes.Contains(piece, []byte("section_")) {
			break
		}
		// A return at the end of one piece alone is the program's; at the end of both, the file's.
		if bytes.HasSuffix(piece, []byte("\r")) {
			c.joined = bytes.TrimSuffix(c.joined, []byte("\r"))
		}
		c.joined, rest = append(c.joined, piece...), more
	}
	if pieces > 0 {
		visit(c.clean(c.joined, false))
	}
	for range pieces {
		visit(nil)
	}
	return rest, pieces > 0
}
