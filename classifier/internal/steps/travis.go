package steps

import (
	"bytes"
	"strings"

	"github.com/mulligan-ci/mulligan/classifier/internal/logtext"
)

// travis reads Travis CI logs, where a line after each command quotes it and gives its status.
type travis struct {
	command []byte // the first line of a quoted command whose end is still to come
}

func (*travis) openings() string { return "The,No ,Don,You,Wor,Bui,Usi" }

func (t *travis) read(s *splitter, text []byte) bool {
	const opening = `The command "`
	switch {
	case logtext.HasPrefix(text, opening):
		t.command = bytes.Clone(text[len(opening):])
		t.status(s, text)
	case t.command != nil && (contains(text, `" exited with `) || contains(text, `" failed`)):
		t.status(s, text)
	case hasAnyPrefix(text, "No output has been received in the last", "The job exceeded the maximum"):
		s.remark(text)
		s.finish(Interrupted)
		s.muted = true
	case hasAnyPrefix(text, "Done. Your build exited with", "Your build has been stopped"):
		s.step.Cleanup = s.failed // only the commands of after_failure and after_script get no status
		s.finish(Unclear)
	case hasAnyPrefix(text, "Worker information", "Build system information", "Using worker: "):
	default:
		return false
	}
	return true
}

func (t *travis) status(s *splitter, text []byte) {
	switch {
	case bytes.HasSuffix(text, []byte(`" exited with 0.`)):
		s.finish(Passed)
	case contains(text, `" exited with `), contains(text, `" failed and exited with `):
		if end := bytes.LastIndex(t.command, []byte(`" `)); end >= 0 && logtext.HasPrefix(text, "The command") {
			t.command = t.command[:end]
		}
		s.step.Name = string(t.command)
		if start := t.lastEcho(s.lines); start >= 0 {
			s.step.Start = s.lines[start].Number
		}
		if bytes.HasSuffix(text, []byte(" 124.")) {
			s.remark(text)
			s.finish(Interrupted)
		} else {
			s.finish(Failed)
		}
	case contains(text, `" failed`):
		s.add(text, Frame)
	default:
		s.add(text, Echo)
		s.attentive = true
		return
	}
	t.command, s.attentive = nil, false
}

// lastEcho returns the index of the latest line that shows the command, or -1.
func (t *travis) lastEcho(lines []Line) int {
	command := bytes.TrimSpace(t.command)
	for i := len(lines) - 1; i >= 0; i-- {
		if text := lines[i].Text; len(text) == len("$ ")+len(command) && strings.HasPrefix(text, "$ ") && text[2:] == string(command) {
			return i
		}
	}
	return -1
}
