package match

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// maxStates bounds an automaton's memory. Past it, the answer is left to package regexp.
const maxStates = 600

// maxClasses is how many steps a state holds in place. The last is never filled: it stands for all further classes.
const maxClasses = 56

// automaton is a deterministic automaton, built as lines walk it. It takes one
// step for each byte, where package regexp takes one for each live thread.
type automaton struct {
	prog  *syntax.Prog
	takes []asciiSet // by instruction
	class [256]uint8 // characters of one class are alike to the program
	start *state

	mu     sync.Mutex
	states map[string]*state
	wide   map[wideStep]*state
	// Room for working out a step.
	seen        []bool
	todo, ready []uint32
	key         []byte
}

type wideStep struct {
	from *state
	r    rune
}

// state is the threads that wait at a place in the line.
type state struct {
	next     [maxClasses]atomic.Pointer[state] // by class
	threads  []uint32
	previous rune // stands for the character before, as far as anchors care
	atEnd    bool // it is a match if the line ends here
	final    bool // the rest of the line can't change atEnd
}

var matched, dead = &state{atEnd: true, final: true}, &state{final: true}

// newAutomaton takes an expression that is known to compile.
func newAutomaton(expr string) *automaton {
	tree, _ := syntax.Parse(expr, syntax.Perl)
	prog, _ := syntax.Compile(tree.Simplify())
	a := &automaton{prog: prog, states: map[string]*state{}, wide: map[wideStep]*state{}, seen: make([]bool, len(prog.Inst))}
	a.takes = make([]asciiSet, len(prog.Inst))
	for pc := range prog.Inst {
		a.takes[pc] = consumed(&prog.Inst[pc])
	}
	a.class = classify(a.takes, maxClasses-1)
	a.start = a.stateOf([]uint32{uint32(prog.Start)}, -1)
	return a
}

// match has no answer if the line needs more states than there is room for.
func (a *automaton) match(line []byte) (found, answered bool) {
	s := a.start
	for i := 0; i < len(line) && !s.final; {
		if next := s.next[a.class[line[i]]].Load(); next != nil {
			s, i = next, i+1
			continue
		}
		r, width := utf8.DecodeRune(line[i:])
		if s, i = a.step(s, r), i+width; s == nil {
			return false, false
		}
	}
	return s.atEnd, true
}

// step works out where a character leads, and remembers it.
func (a *automaton) step(from *state, r rune) *state {
	a.mu.Lock()
	defer a.mu.Unlock()
	if to := a.wide[wideStep{from, r}]; to != nil {
		return to
	}
	to := matched
	if !a.follow(from.threads, from.previous, r) {
		threads := a.ready[:0]
		for _, pc := range a.ready {
			if inst := &a.prog.Inst[pc]; r < utf8.RuneSelf && a.takes[pc].has(r) || r >= utf8.RuneSelf && inst.MatchRune(r) {
				threads = append(threads, inst.Out)
			}
		}
		if a.prog.StartCond()&syntax.EmptyBeginText == 0 {
			threads = append(threads, uint32(a.prog.Start))
		}
		slices.Sort(threads)
		to = a.stateOf(slices.Compact(threads), kindOf(r))
	}
	if r < utf8.RuneSelf && a.class[r] < maxClasses-1 {
		from.next[a.class[r]].Store(to)
	} else if len(a.wide) < maxStates {
		a.wide[wideStep{from, r}] = to
	}
	return to
}

func (a *automaton) stateOf(threads []uint32, previous rune) *state {
	if len(threads) == 0 {
		return dead
	}
	a.key = append(a.key[:0], byte(previous))
	for _, pc := range threads {
		a.key = binary.AppendUvarint(a.key, uint64(pc))
	}
	if s := a.states[string(a.key)]; s != nil || len(a.states) == maxStates {
		return s
	}
	s := &state{threads: slices.Clone(threads), previous: previous}
	s.atEnd = a.follow(s.threads, previous, -1)
	a.states[string(a.key)] = s
	return s
}

// follow runs the threads between two characters, until the program is done or each is in a.ready, wanting one.
func (a *automaton) follow(threads []uint32, previous, next rune) (done bool) {
	anchors := syntax.EmptyOpContext(previous, next)
	clear(a.seen)
	todo, ready := a.todo[:0], a.ready[:0]
	todo = append(todo, threads...)
	for len(todo) > 0 && !done {
		pc := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; a.seen[pc] {
			continue
		}
		a.seen[pc] = true
		switch inst := &a.prog.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			done = true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^anchors == 0 {
				todo = append(todo, inst.Out)
			}
		default:
			ready = append(ready, pc)
		}
	}
	a.todo, a.ready = todo, ready
	return done
}

// kindOf returns a character that anchors can't tell from r.
func kindOf(r rune) rune {
	switch {
	case r == '\n':
		return r
	case syntax.IsWordChar(r):
		return 'a'
	}
	return ' '
}
