package match

import (
	"maps"
	"sync"
	"weak"
)

// shared has the patterns that were parsed lately or are still in use. A
// signature is checked and then used, and many repositories use the same ones.
var shared = struct {
	sync.Mutex
	patterns map[string]weak.Pointer[Pattern]
	tidyAt   int // the size at which collected patterns are dropped
}{patterns: map[string]weak.Pointer[Pattern]{}}

// Parse reads an RE2 expression, and fails exactly when regexp.Compile would.
func Parse(expr string) (*Pattern, error) {
	shared.Lock()
	p := shared.patterns[expr].Value()
	shared.Unlock()
	if p != nil {
		return p, nil
	}
	p, err := parse(expr)
	if err != nil {
		return nil, err
	}
	shared.Lock()
	defer shared.Unlock()
	if len(shared.patterns) >= shared.tidyAt {
		maps.DeleteFunc(shared.patterns, func(_ string, p weak.Pointer[Pattern]) bool { return p.Value() == nil })
		shared.tidyAt = 2*len(shared.patterns) + 100
	}
	shared.patterns[expr] = weak.Make(p)
	return p, nil
}
