package steps

// openings tells by three bytes that a line begins with none of some texts.
type openings [256]uint64

func (o *openings) add(text string) { o[text[0]] |= openingBit(text) }

func (o *openings) has(text string) bool { return o[text[0]]&openingBit(text) != 0 }

func openingBit(text string) uint64 { return 1 << ((text[2]*5 + text[1]) % 64) }
