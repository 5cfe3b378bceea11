//go:build !purego

package match

import "golang.org/x/sys/cpu"

//go:noescape
func skipBlocksAVX2(f *filter, text []byte, from int) int

func (f *filter) skipBlocks(text []byte, from int) int {
	if cpu.X86.HasAVX2 {
		return skipBlocksAVX2(f, text, from)
	}
	return f.skipBlocksPortable(text, from)
}
