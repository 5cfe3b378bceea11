//go:build !purego

package match

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2

// skipAVX2 is filter.skip. It may return a place past the text's end.
//
//go:noescape
func skipAVX2(f *filter, text []byte, from int) int
