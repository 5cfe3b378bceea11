package steps

import (
	"slices"
	"sync"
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
}

type span struct {
	start, end     int32
	number, inStep int
	kind           Kind
}

type buffer struct {
	text  []byte
	spans []span
	lines []Line
}

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// Splitter gathers lines into steps. It copies the lines of a step that
// passed once, and looks at them no further.
type Splitter struct {
	Remarks []Remark

	visit      func(*Window)
	failedStep string
	dialects   []dialect // narrowed to one by the first marker
	*buffer
	step           Step
	number, inStep int
	seen           int  // leading lines that the last window owned
	muted          bool // in clean-up that has no outcome of its own
	failed         bool // a step has failed, so later ones may diagnose it
	last           Kind
}

// NewSplitter returns a splitter that hands each window to visit, which must
// not keep it. failedStep is the name of the step that failed, if that is known.
func NewSplitter(failedStep string, visit func(*Window)) *Splitter {
	return &Splitter{
		visit:      visit,
		failedStep: failedStep,
		dialects:   []dialect{&actions{}, gitLab{}, &travis{}, &jenkins{}, buildkite{}},
		buffer:     buffers.Get().(*buffer),
	}
}

// Add takes the log's next line and returns its kind.
func (s *Splitter) Add(text []byte) Kind {
	s.number++
	s.last = Frame
	for i, d := range s.dialects {
		if d.read(s, text) {
			s.dialects = s.dialects[i : i+1]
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
	if len(s.text) >= windowBytes || len(s.spans) >= windowLines {
		s.slide()
	}
	start := len(s.text)
	s.text = append(s.text, text...)
	s.spans = append(s.spans, span{int32(start), int32(len(s.text)), s.number, max(s.inStep-1, 0), kind})
}

func (s *Splitter) remark(text []byte) {
	if len(s.Remarks) == maxRemarks {
		s.Remarks = slices.Delete(s.Remarks, 0, 1)
	}
	var remark Remark
	for _, p := range s.spans[max(len(s.spans)-remarkContext, 0):] {
		remark = append(remark, Line{string(s.text[p.start:p.end]), p.number, p.inStep, p.kind})
	}
	s.Remarks = append(s.Remarks, append(remark, Line{Text: string(text), Number: s.number, InStep: s.inStep}))
}

// slide hands over a full buffer and keeps its end.
func (s *Splitter) slide() {
	s.emit(len(s.spans) - overlap)
	kept := s.spans[len(s.spans)-2*overlap:]
	offset := kept[0].start
	s.text = s.text[:copy(s.text, s.text[offset:])]
	s.spans = s.spans[:copy(s.spans, kept)]
	for i := range s.spans {
		s.spans[i].start -= offset
		s.spans[i].end -= offset
	}
	s.seen = overlap
}

// finish ends the step; the next line begins another.
func (s *Splitter) finish(outcome Outcome) {
	s.step.Outcome = outcome
	if s.failed = s.failed || outcome == Failed; outcome == Passed && !s.failed {
		s.spans = s.spans[:0]
	}
	s.emit(len(s.spans))
	s.text, s.spans, s.seen = s.text[:0], s.spans[:0], 0
	s.step, s.muted = Step{}, false
}

func (s *Splitter) emit(to int) {
	first, _ := slices.BinarySearchFunc(s.spans, s.step.Start, func(p span, start int) int { return p.number - start })
	spans := s.spans[first:]
	if len(spans) > 0 {
		offset := spans[0].start
		text := string(s.text[offset:])
		for _, p := range spans {
			s.lines = append(s.lines, Line{text[p.start-offset : p.end-offset], p.number, p.inStep, p.kind})
		}
	}
	s.visit(&Window{Step: s.step, Lines: s.lines, From: max(s.seen-first, 0), To: to - first, text: s.text, ends: spans})
	clear(s.lines)
	s.lines = s.lines[:0]
}

// lastLine returns the index of the latest buffered line, at most limit back, that is wanted, or -1.
func (s *Splitter) lastLine(limit int, wanted func(text []byte) bool) int {
	for i := len(s.spans) - 1; i >= max(len(s.spans)-limit, 0); i-- {
		if wanted(s.text[s.spans[i].start:s.spans[i].end]) {
			return i
		}
	}
	return -1
}
