//go:build !amd64 || purego

package match

var hasAVX2 = false

func skipAVX2(f *filter, text []byte, from int) int { return f.skip(text, from) }
