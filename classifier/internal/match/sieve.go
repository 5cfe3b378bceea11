package match

import "unsafe"

// Sieve is a Set at work on lines that lie end to end in one text. It looks
// for literals across the lines, so that most cost it no more than their opening.
type Sieve struct {
	set  *Set
	text []byte
	// No literal begins in text[from:next].
	from, next uint
}

// Over returns a sieve for a text, which must not change while it is in use.
func (s *Set) Over(text []byte) Sieve {
	if s.foldsOddly && hasOddFold(text) {
		text = nil
	}
	return Sieve{set: s, text: text, from: ^uint(0)}
}

// Match is Set.Match. It is fast for stretches of the text that come in order.
func (s *Sieve) Match(line []byte, dst []int) []int {
	at := uint(uintptr(unsafe.Pointer(unsafe.SliceData(line))) - uintptr(unsafe.Pointer(unsafe.SliceData(s.text))))
	if at < uint(len(s.text)) && (at < s.from || at > s.next) {
		s.seek(at)
	}
	if at < s.from || at > s.next || at+uint(len(line)) > s.next {
		return s.set.Match(line, dst)
	}
	start := len(dst)
	if dst = s.set.opened(dst, line); len(dst) == start {
		return dst
	}
	return s.set.confirm(dst, start, line, nil)
}

func (s *Sieve) seek(from uint) {
	s.from, s.next = from, uint(len(s.text))
	s.set.find(s.text[from:], func(_, at int) bool {
		s.next = from + uint(at)
		return false
	})
}
