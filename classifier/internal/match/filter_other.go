//go:build !amd64 || purego

package match

func (f *filter) skipBlocks(text []byte, from int) int { return f.skipBlocksPortable(text, from) }
