package match

import (
	"sync"
	"unsafe"
)

// Lazily returns a test for an expression that is part of the program. It costs nothing until it is called.
func Lazily(expr string) func(line string) bool {
	pattern := sync.OnceValue(func() *Pattern { return MustParse(expr) })
	return func(line string) bool { return pattern().Match(Bytes(line)) }
}

// Bytes lets a pattern read a string without copying it. The result must not be changed.
func Bytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }
