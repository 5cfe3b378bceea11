package logtext

import (
	"encoding/binary"
	"math/bits"
)

// printable returns the length of the leading run of printable ASCII and tabs, sixteen bytes at a time.
func printable(text []byte) int {
	i := 0
	for i+16 <= len(text) {
		block := text[i : i+16 : i+16]
		low, high := unprintable(binary.LittleEndian.Uint64(block)), unprintable(binary.LittleEndian.Uint64(block[8:]))
		if low|high == 0 {
			i += 16
			continue
		}
		// The second count is added only if the first is all of 64.
		before := bits.TrailingZeros64(low)
		if i += (before + bits.TrailingZeros64(high)*(before>>6)) >> 3; text[i] != '\t' {
			return i
		}
		i++
	}
	for i < len(text) && (text[i] >= ' ' && text[i] < 0x7f || text[i] == '\t') {
		i++
	}
	return i
}

// unprintable sets the high bit of the first byte that is not printable ASCII, and perhaps of later ones.
func unprintable(word uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	return ((word - ' '*ones) | (word + ones)) & highs
}
