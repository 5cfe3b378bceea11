package classifier

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/mulligan-ci/mulligan/classifier/internal/match"
	"github.com/mulligan-ci/mulligan/classifier/internal/steps"
)

const (
	maxDimension  = 200
	maxReproducer = 8 << 10
)

// extracts are the patterns of Options.
type extracts struct {
	names      []string
	patterns   []*match.Pattern
	start, end *match.Pattern
}

func newExtracts(options Options) (e extracts, err error) {
	for name, expr := range options.Dimensions {
		pattern, err := match.Parse(expr)
		if err != nil {
			return e, fmt.Errorf("dimension %s: %w", name, err)
		}
		if pattern.Regexp().NumSubexp() == 0 {
			return e, fmt.Errorf("dimension %s: %s has no group for the value", name, quoted(expr))
		}
		e.names, e.patterns = append(e.names, name), append(e.patterns, pattern)
	}
	if options.ReproducerStart == "" {
		return e, nil
	}
	if e.start, err = match.Parse(options.ReproducerStart); err == nil {
		e.end, err = match.Parse(options.ReproducerEnd)
	}
	if err != nil {
		return e, fmt.Errorf("reproducer: %w", err)
	}
	return e, nil
}

// extraction gathers the dimensions and the reproducer of one log, from all its steps.
type extraction struct {
	extracts
	printed, echoed map[string]string // a value that a program printed is worth more
	script          []byte
	open, closed    bool
}

// observer returns nil if there is nothing to gather.
func (e *extraction) observer() func(text []byte, kind steps.Kind) {
	if len(e.patterns) == 0 && e.start == nil {
		return nil
	}
	return e.read
}

func (e *extraction) read(text []byte, kind steps.Kind) {
	if len(e.printed) < len(e.patterns) {
		e.readDimensions(text, kind)
	}
	if e.start != nil && !e.closed {
		e.readReproducer(text, kind)
	}
}

func (e *extraction) readDimensions(text []byte, kind steps.Kind) {
	if e.printed == nil {
		e.printed, e.echoed = map[string]string{}, map[string]string{}
	}
	values := e.printed
	if kind == steps.Echo {
		values = e.echoed
	}
	for i, pattern := range e.patterns {
		if values[e.names[i]] != "" || !pattern.Match(text) {
			continue
		}
		value := bytes.TrimSpace(pattern.Regexp().FindSubmatch(text)[1])
		if len(value) == 0 || kind == steps.Echo && bytes.ContainsAny(value, "$`%") {
			continue
		}
		// What marks a secret may stand outside the group.
		if values[e.names[i]] = shown(string(value), maxDimension); !strings.Contains(Redact(string(text)), string(value)) {
			values[e.names[i]] = "[redacted]"
		}
	}
}

func (e *extraction) readReproducer(text []byte, kind steps.Kind) {
	switch {
	case !e.open:
		e.open = kind != steps.Echo && e.start.Match(text)
	case kind != steps.Echo && e.end.Match(text):
		e.open, e.closed = false, len(bytes.TrimSpace(e.script)) > 0
	case len(e.script)+len(text) > maxReproducer:
		e.script, e.closed = append(e.script, "…"...), true
	case kind == steps.Frame, kind == steps.Echo && bytes.HasPrefix(text, []byte("+ echo ")):
	default:
		e.script = append(append(e.script, text...), '\n')
	}
}

func (e *extraction) dimensions() map[string]string {
	for name, value := range e.echoed {
		if e.printed[name] == "" {
			e.printed[name] = value
		}
	}
	return e.printed
}

func (e *extraction) reproducer() string { return Redact(strings.Trim(string(e.script), "\n")) }
