package steps

import "github.com/mulligan-ci/mulligan/classifier/internal/logtext"

// openings tells by three bytes that a line begins with none of some texts.
type openings [256]uint64

func (o *openings) add(text string) { o[text[0]] |= openingBit(text) }

func (o *openings) has(text string) bool { return o[text[0]]&openingBit(text) != 0 }

// unmarked counts the leading lines that have none of the openings. The text must go on past the last.
func (o *openings) unmarked(text []byte, spans []logtext.Span) int {
	for i, span := range spans {
		if at := uint(span.From); at+2 >= uint(len(text)) || o[text[at]]>>((text[at+2]*5+text[at+1])%64)&1 != 0 {
			return i
		}
	}
	return len(spans)
}

func openingBit(text string) uint64 { return 1 << ((text[2]*5 + text[1]) % 64) }
