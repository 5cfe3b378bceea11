package match

import (
	"regexp"
	"sync"
	"sync/atomic"
)

// warmUp is how many bytes an expression is run on before an automaton pays.
const warmUp = 4 << 10

// lazyRegexp is an expression that is compiled when it is first run, and again
// into an automaton if it is run often.
type lazyRegexp struct {
	expr     string
	once     sync.Once
	compiled *regexp.Regexp

	read      atomic.Int64
	automaton atomic.Pointer[automaton] // nil until it is hot
}

func (l *lazyRegexp) get() *regexp.Regexp {
	l.once.Do(func() { l.compiled = regexp.MustCompile(l.expr) })
	return l.compiled
}

func (l *lazyRegexp) hot() bool { return l.automaton.Load() != nil }

func (l *lazyRegexp) match(line []byte) bool {
	a := l.automaton.Load()
	if cost := int64(len(line) + 1); a == nil && l.read.Load() < warmUp {
		if read := l.read.Add(cost); read >= warmUp && read-cost < warmUp {
			a = newAutomaton(l.expr)
			l.automaton.Store(a)
		}
	}
	if a != nil {
		if found, answered := a.match(line); answered {
			return found
		}
	}
	return l.get().Match(line)
}
