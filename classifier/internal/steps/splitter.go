package steps

import (
	"slices"
	"strings"
	"sync"
	"unsafe"
)

const (
	windowBytes = 4 << 20
	windowLines = 60_000
	// overlap is the context on each side of a seam between windows, in lines.
	overlap       = 250
	maxRemarks    = 20
	remarkContext = 8
)

// A dialect reads one CI system's markers.
type dialect interface {
	// read reports whether it dealt with the line.
	read(s *Splitter, text []byte) bool
	// openings lists the first two bytes of its markers. It sees no other lines, unless it sets Splitter.attentive.
	openings() string
}

// buffer holds a window. Its lines are views of its text, which never moves while they are in use.
type buffer struct {
	text  []byte
	lines []Line
}

var buffers = sync.Pool{New: func() any { return &buffer{text: make([]byte, 0, windowBytes)} }}

// keep returns a copy of text that holds until the buffer is emptied.
func (b *buffer) keep(text []byte) string {
	b.text = append(b.text, text...)
	return unsafe.String(unsafe.SliceData(b.text[len(b.text)-len(text):]), len(text))
}

// Splitter gathers lines into steps. It copies the lines of a step that
// passed once, and looks at them no further.
type Splitter struct {
	Remarks []Remark

	visit      func(*Window)
	failedStep string
	dialects   []dialect   // narrowed to one by the first marker
	marks      [256]uint64 // their openings
	attentive  bool        // the dialect needs every line
	*buffer
	step           Step
	number, inStep int
	seen           int  // leading lines that the last window owned
	muted          bool // in clean-up that has no outcome of its own
	failed         bool // a step has failed, so later ones may diagnose it
	last           Kind
}

// NewSplitter returns a splitter that hands each window to visit, which must
// keep no text of it without a copy. failedStep is the name of the step that failed, if that is known.
func NewSplitter(failedStep string, visit func(*Window)) *Splitter {
	s := &Splitter{visit: visit, failedStep: failedStep, buffer: buffers.Get().(*buffer)}
	s.use([]dialect{&actions{}, gitLab{}, &travis{}, &jenkins{}, buildkite{}})
	return s
}

func (s *Splitter) use(dialects []dialect) {
	s.dialects, s.marks = dialects, [256]uint64{}
	for _, d := range dialects {
		for opening := range strings.SplitSeq(d.openings(), ",") {
			s.marks[opening[0]] |= 1 << (opening[1] % 64)
		}
	}
}

// Add takes the log's next line and returns its kind.
func (s *Splitter) Add(text []byte) Kind {
	s.number++
	if !s.attentive && (len(text) < 2 || s.marks[text[0]]&(1<<(text[1]%64)) == 0) {
		s.add(text, shellKind(text))
		return s.last
	}
	s.last = Frame
	for i, d := range s.dialects {
		if d.read(s, text) {
			if len(s.dialects) > 1 {
				s.use(s.dialects[i : i+1])
			}
			return s.last
		}
	}
	s.add(text, shellKind(text))
	return s.last
}

// Close ends the last step.
func (s *Splitter) Close() {
	if open, ok := s.dialects[0].(*actions); ok && len(s.dialects) == 1 {
		s.finish(open.outcome(Unclear))
	} else {
		s.finish(Unclear)
	}
	buffers.Put(s.buffer)
}

func (s *Splitter) add(text []byte, kind Kind) {
	s.last = kind
	if s.inStep > 0 {
		s.inStep++
	}
	if s.muted {
		return
	}
	if len(s.text)+len(text) > windowBytes || len(s.lines) >= windowLines {
		s.slide()
	}
	s.lines = append(s.lines, Line{s.keep(text), s.number, int32(max(s.inStep-1, 0)), kind})
}

func (s *Splitter) remark(text []byte) {
	if len(s.Remarks) == maxRemarks {
		s.Remarks = slices.Delete(s.Remarks, 0, 1)
	}
	var remark Remark
	for _, line := range s.lines[max(len(s.lines)-remarkContext, 0):] {
		line.Text = strings.Clone(line.Text)
		remark = append(remark, line)
	}
	s.Remarks = append(s.Remarks, append(remark, Line{Text: string(text), Number: s.number, InStep: int32(s.inStep)}))
}

// slide hands over a full buffer and keeps its end.
func (s *Splitter) slide() {
	kept := min(2*overlap, len(s.lines))
	s.emit(len(s.lines) - kept/2)
	s.text, s.lines, s.seen = s.text[:0], s.lines[:copy(s.lines, s.lines[len(s.lines)-kept:])], kept-kept/2
	for i, line := range s.lines {
		s.lines[i].Text = s.keep(unsafe.Slice(unsafe.StringData(line.Text), len(line.Text)))
	}
}

// finish ends the step; the next line begins another.
func (s *Splitter) finish(outcome Outcome) {
	s.step.Outcome = outcome
	if s.failed = s.failed || outcome == Failed; outcome == Passed && !s.failed {
		s.lines = s.lines[:0]
	}
	s.emit(len(s.lines))
	s.text, s.lines, s.seen = s.text[:0], s.lines[:0], 0
	s.step, s.muted = Step{}, false
}

func (s *Splitter) emit(to int) {
	first, _ := slices.BinarySearchFunc(s.lines, s.step.Start, func(line Line, start int) int { return line.Number - start })
	s.visit(&Window{Step: s.step, Lines: s.lines[first:], Text: s.text, From: max(s.seen-first, 0), To: to - first})
}

// lastLine returns the index of the latest buffered line, at most limit back, that is wanted, or -1.
func (s *Splitter) lastLine(limit int, wanted func(text string) bool) int {
	for i := len(s.lines) - 1; i >= max(len(s.lines)-limit, 0); i-- {
		if wanted(s.lines[i].Text) {
			return i
		}
	}
	return -1
}
