package match

import "unsafe"

// Sieve is a Set at work on lines that lie in order in one text. It looks
// for literals across the lines, so that most cost it no more than their opening.
type Sieve struct {
	set  *Set
	text []byte
	// No literal lies within text[from:next].
	from, next uint
}

// Over returns a sieve for a text, which must not change while it is in use.
func (s *Set) Over(text []byte) Sieve { return Sieve{set: s, text: text, from: ^uint(0)} }

// MayMatch rules out most lines that Set.Match would find nothing in.
// It is fast for stretches of the text that come in order.
func (s *Sieve) MayMatch(line []byte) bool {
	at := uint(uintptr(unsafe.Pointer(unsafe.SliceData(line))) - uintptr(unsafe.Pointer(unsafe.SliceData(s.text))))
	if (at < s.from || at+uint(len(line)) > s.next) && !s.seek(at, uint(len(line))) {
		return true
	}
	return s.set.always != nil || s.set.openings.mayOpen(line, s.text[at:])
}

// seek reports whether the stretch lies in the text and holds no literal.
func (s *Sieve) seek(from, length uint) bool {
	const ahead = 2 << 10 // the caller may pass over what comes later
	if from >= uint(len(s.text)) || from+length > uint(len(s.text)) {
		return false
	}
	text := s.text[from:min(from+length+ahead, uint(len(s.text)))]
	s.from, s.next = from, from+uint(len(text))
	if s.set.foldsOddly && hasOddFold(text) {
		s.next = from
		return false
	}
	s.set.find(text, func(_, at int) bool {
		s.next = from + uint(at)
		return false
	})
	return from+length <= s.next
}
