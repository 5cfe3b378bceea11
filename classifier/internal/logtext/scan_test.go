package logtext

import (
	"bytes"
	"testing"
)

func TestPrintableStopsAtTheFirstUnprintableByte(t *testing.T) {
	for b := range 256 {
		for at := range 70 {
			text := bytes.Repeat([]byte("~ \tx"), 30)
			text[at], text[80] = byte(b), '\n'
			want := at
			if b == '\t' || b >= ' ' && b <= '~' {
				want = 80
			}
			if printable(text) != want || printable(text[:at+1]) != min(want, at+1) {
				t.Fatalf("byte %#x at %d: got %d, want %d", b, at, printable(text), want)
			}
		}
	}
}
