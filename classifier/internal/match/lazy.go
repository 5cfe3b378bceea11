package match

import "sync"

// Lazily returns a test for an expression that is part of the program. It costs nothing until it is called.
func Lazily(expr string) func(line string) bool {
	pattern := sync.OnceValue(func() *Pattern { return MustParse(expr) })
	return func(line string) bool { return pattern().Match([]byte(line)) }
}
