package match

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"unsafe"

	"github.com/mulligan-ci/mulligan/classifier/internal/steps"
)

// Sift yields the position of each line of evidence in w.Lines[from:to] that a
// pattern may match, in order. If the lines lie in the window's text, it looks for
// literals across them, so that most cost no more than a look at their opening.
func (s *Set) Sift(w *steps.Window, from, to int) iter.Seq2[int, Candidate] {
	return func(yield func(int, Candidate) bool) {
		for from < to && w.Lines[to-1].Text == "" {
			to--
		}
		if from >= to {
			return
		}
		sieve := s.sieve(w.Text, w.Lines[to-1].Text)
		for at := from; at < to; at++ {
			if at += sieve.skip(w.Lines[at:to]); at == to {
				return
			}
			text := w.Lines[at].Evidence()
			if text == "" {
				continue
			}
			c := Candidate{s, Bytes(text), sieve.firstGram(text)}
			if (c.from < len(text) || s.always != nil || s.openings.mayOpen(c.line)) && !yield(at, c) {
				return
			}
		}
	}
}

// AnyIn reports whether a wanted pattern matches a line of evidence in w.Lines[from:to].
func (s *Set) AnyIn(w *steps.Window, from, to int, wanted func(position int) bool) bool {
	var room [4]int
	for _, candidate := range s.Sift(w, from, to) {
		if len(candidate.Match(room[:0], wanted)) > 0 {
			return true
		}
	}
	return false
}

// Candidate is a line that got through a sieve.
type Candidate struct {
	set  *Set
	line []byte
	from int // no gram of a literal comes before this place; 0 if that is not known
}

// Match is Set.MatchIf for the line.
func (c Candidate) Match(dst []int, wanted func(position int) bool) []int {
	start := len(dst)
	switch {
	case c.from == 0:
		return c.set.MatchIf(c.line, dst, wanted)
	case c.from < len(c.line):
		dst = c.set.scan(dst, start, c.line, c.from)
	}
	return c.set.confirm(dst, start, c.line, wanted)
}

type sieve struct {
	set  *Set
	text []byte
	// No literal lies within text[from:next].
	from, next uintptr
	found      bool    // one begins at next
	gram       uintptr // the place at which that one was met
}

// sieve covers the text up to the end of the last line.
func (s *Set) sieve(text []byte, last string) sieve {
	v := sieve{set: s, text: text}
	if at := v.offset(last); at < uintptr(len(text)) {
		v.text = text[:min(int(at)+len(last), len(text))]
	}
	return v
}

// offset is more than the text's length for a line that lies elsewhere.
func (v *sieve) offset(line string) uintptr {
	return uintptr(unsafe.Pointer(unsafe.StringData(line))) - uintptr(unsafe.Pointer(unsafe.SliceData(v.text)))
}

// skip counts the leading lines that are known to hold no literal, and to open as no branch does.
func (v *sieve) skip(lines []steps.Line) int {
	// The words of an opening may reach past the end of a line, but not of the text.
	const reach = 16
	if v.set.always != nil || v.next < v.from+reach {
		return 0
	}
	start := uintptr(unsafe.Pointer(unsafe.SliceData(v.text))) + v.from
	length, keys := v.next-v.from-reach, v.set.openings.keys
	for i := range lines {
		size := uintptr(len(lines[i].Text))
		if size == 0 {
			continue
		}
		line := unsafe.Pointer(unsafe.StringData(lines[i].Text))
		if at := uintptr(line) - start; at > length || at+size > length {
			return i
		}
		if keys == nil {
			continue
		}
		indent, printed := uintptr(0), printedBytes(wordAt(line, 0))
		for printed == 0 && indent+8 < size {
			indent += 8
			printed = printedBytes(wordAt(line, indent))
		}
		word := wordAt(line, indent+uintptr(bits.TrailingZeros64(printed)>>3))
		if keys[shortKey(word)]|keys[longKey(word)] != 0 && v.set.openings.opens(word) {
			return i
		}
	}
	return len(lines)
}

func wordAt(line unsafe.Pointer, at uintptr) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(line, at))[:])
}

// printedBytes sets the high bit of the first byte that is above the space, and perhaps of later ones.
func printedBytes(word uint64) uint64 {
	return ((word + 0x5f5f5f5f5f5f5f5f) | word) & 0x8080808080808080
}

// firstGram returns where to begin probing a line: its length if it holds no literal.
func (v *sieve) firstGram(line string) int {
	at := v.offset(line)
	end := at + uintptr(len(line))
	if at > end || end > uintptr(len(v.text)) {
		return 0
	}
	if at < v.from || at >= v.next || end > v.next && !v.found {
		v.seek(at, end)
	}
	switch {
	case end <= v.next:
		return len(line)
	case v.gram > at && v.gram < end && !v.set.foldsOddly:
		return int(v.gram - at)
	}
	return 0
}

func (v *sieve) seek(from, end uintptr) {
	const ahead = 16 << 10 // so that the lines are still in the nearest cache when their openings are read
	text := v.text[from:min(end+ahead, uintptr(len(v.text)))]
	start, gram, found := v.set.first(text)
	if v.from, v.next, v.gram, v.found = from, from+uintptr(start), from+uintptr(gram), found; !found {
		v.next = from + uintptr(len(text))
	}
	if !v.set.foldsOddly {
		return
	}
	if odd := oddFoldIn(v.text[from:max(v.next, end)]); odd >= 0 {
		v.next, v.found = min(v.next, from+uintptr(odd)), true
	}
}
