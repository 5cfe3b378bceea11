package logtext

import (
	"encoding/binary"
	"math/bits"
)

// printable returns the length of the leading run of printable ASCII and tabs.
func printable(text []byte) int {
	const step = 32
	i := 0
	for last := len(text) - step; i <= last; {
		block := text[i : i+step : i+step]
		a, b := unprintable(binary.LittleEndian.Uint64(block)), unprintable(binary.LittleEndian.Uint64(block[8:]))
		c, d := unprintable(binary.LittleEndian.Uint64(block[16:])), unprintable(binary.LittleEndian.Uint64(block[24:]))
		if (a|b|c|d)&highs == 0 {
			i += step
			continue
		}
		if (a|b)&highs == 0 {
			a, b, i = c, d, i+16
		}
		if a&highs == 0 {
			a, i = b, i+8
		}
		if i += bits.TrailingZeros64(a&highs) >> 3; text[i] != '\t' {
			return i
		}
		i++
	}
	for i < len(text) && (text[i] >= ' ' && text[i] < 0x7f || text[i] == '\t') {
		i++
	}
	return i
}

// uncoloured copies the start of raw to out, for as long as it is printable ASCII and
// colours. It returns how many bytes it has read and written. out must be as long as raw.
func uncoloured(out, raw []byte) (read, written int) {
	for read+8 <= len(raw) {
		word := binary.LittleEndian.Uint64(raw[read : read+8])
		binary.LittleEndian.PutUint64(out[written:written+8], word)
		odd := unprintable(word) & highs
		if odd == 0 {
			read, written = read+8, written+8
			continue
		}
		n := bits.TrailingZeros64(odd) >> 3
		read, written = read+n, written+n
		if read+2 >= len(raw) || raw[read] != escape || raw[read+1] != '[' {
			break
		}
		end := read + 2
		for end < len(raw)-1 && raw[end]-'0' <= ';'-'0' {
			end++
		}
		if raw[end] != 'm' && raw[end] != 'K' || raw[read+2] == '8' {
			break
		}
		read = end + 1
	}
	return read, written
}

// symbols returns the length of the leading run of U+00C0 to U+07FF, which hold
// the accented letters, and of U+2000 to U+2FFF, which hold the boxes, bars and ticks.
func symbols(text []byte) (n int) {
	for {
		switch {
		case n+3 <= len(text) && text[n] == 0xe2 && text[n+1]&0xc0 == 0x80 && text[n+2]&0xc0 == 0x80:
			n += 3
		case n+2 <= len(text) && text[n]-0xc3 <= 0xdf-0xc3 && text[n+1]&0xc0 == 0x80:
			n += 2
		default:
			return n
		}
	}
}

const ones, highs = 0x0101010101010101, 0x8080808080808080

// unprintable sets the high bit of the first byte that is not printable ASCII, and perhaps of later ones.
func unprintable(word uint64) uint64 { return (word - ' '*ones) | (word + ones) }
