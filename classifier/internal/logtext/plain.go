package logtext

import "bytes"

// plainLines copies lines from raw to the spare capacity of text, which must
// have room for all of raw, and notes each in spans. It drops colours, and may
// leave line ends between the spans. It stops at a line with "^[", or with anything but printable ASCII,
// tabs and common symbols; and it may stop near the end of raw or of spans.
var plainLines = plainLinesPortable

func plainLinesPortable(text, raw []byte, spans []Span) (read, lines int) {
	out, from := text[:cap(text)], len(text)
	for at, to := 0, from; lines < len(spans); {
		n, written := uncoloured(out[to:], raw[at:])
		at, to = at+n, to+written
		if n = symbols(raw[at:]); n == 0 && at < len(raw) && raw[at] == '\t' {
			n = 1
		}
		if n > 0 {
			at, to = at+n, to+copy(out[to:], raw[at:at+n])
			continue
		}
		for at < len(raw) && raw[at] == '\r' {
			at++
		}
		if at == len(raw) || raw[at] != '\n' || bytes.Contains(raw[read:at], []byte("^[")) {
			break
		}
		at++
		spans[lines] = Span{uint32(from), uint32(to)}
		read, from, lines = at, to, lines+1
	}
	return read, lines
}
