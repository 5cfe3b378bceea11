package logtext

import "bytes"

const (
	// gitLabStamp is the length of "2026-01-21T09:47:05.094269Z 00O+", whose + continues the line before.
	gitLabStamp = 32
	// joinReach is how far past a line its pieces are looked for.
	joinReach = 16 << 10
)

func hasGitLabStamp(text []byte) bool {
	return len(text) >= gitLabStamp && text[26] == 'Z' && fits(text, "0000-00-00T00:00:00.000000Z 00")
}

func isContinuation(text []byte) bool {
	return len(text) > gitLabStamp && text[gitLabStamp-1] == '+' && hasGitLabStamp(text)
}

// join returns a line together with the pieces that continue it, and their number.
func (r *Reader) join(line []byte) (joined []byte, pieces int, err error) {
	if len(r.rest) > gitLabStamp && !isContinuation(r.rest) || bytes.Contains(line, []byte("section_")) {
		return line, 0, nil
	}
	r.joined = append(r.joined[:0], line...)
	if len(r.rest) < joinReach && !r.ended {
		if err := r.more(); err != nil {
			return nil, 0, err
		}
	}
	stream := string(r.joined[gitLabStamp-4 : gitLabStamp-1])
	for ; isContinuation(r.rest) && string(r.rest[gitLabStamp-4:gitLabStamp-1]) == stream; pieces++ {
		piece, more, whole := bytes.Cut(r.rest[gitLabStamp:], []byte("\n"))
		if !whole || bytes.Contains(piece, []byte("section_")) {
			break
		}
		// A return at the end of one piece alone is the program's; at the end of both, the file's.
		if bytes.HasSuffix(piece, []byte("\r")) {
			r.joined = bytes.TrimSuffix(r.joined, []byte("\r"))
		}
		r.joined, r.rest = append(r.joined, piece...), more
	}
	return r.joined, pieces, nil
}
