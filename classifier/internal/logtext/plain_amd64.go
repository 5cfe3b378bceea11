//go:build !purego

package logtext

import "golang.org/x/sys/cpu"

//go:noescape
func plainLinesAVX2(text, raw []byte, spans []Span) (read, lines int)

func init() {
	if cpu.X86.HasAVX2 {
		plainLines = plainLinesAVX2
	}
}
