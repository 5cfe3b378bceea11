package steps

import (
	"bytes"
	"strings"

	"github.com/mulligan-ci/mulligan/classifier/internal/logtext"
)

// jenkins reads console logs. They do not say which stage failed, so the build
// counts as one step, less its post actions, unless the stage's name is known.
type jenkins struct {
	depth    int // open stages
	parallel int // open parallel blocks, whose stages end in any order
	failed   int // the depth of the failed stage, while it is open
	post     int // the depth of the stage whose post actions are running
	past     bool
}

func (*jenkins) openings() string { return "[Pi,[Po,Pos,Per,Rec,Bui,Tim,Can,Abo,Sta,Fin,ERR,Fai" }

func (j *jenkins) read(s *splitter, text []byte) bool {
	const pipeline = "[Pipeline] "
	switch {
	case logtext.HasPrefix(text, pipeline):
		s.add(text, j.marker(s, string(text[len(pipeline):])))
	case hasAnyPrefix(text, "Performing Post build task", "Recording test results", "[PostBuildScript]") && j.depth == 0:
		j.past = true
	case string(text) == "Post stage" && j.parallel == 0:
		j.post = j.depth
	case logtext.HasPrefix(text, "Build step '") && bytes.HasSuffix(text, []byte("marked build as failure")):
		s.finish(Failed)
		j.past = true
	case hasAnyPrefix(text, "Timeout has been exceeded", "Cancelling nested steps due to timeout", "Build timed out "):
		s.remark(text)
	case logtext.HasPrefix(text, "Aborted by "):
		s.finish(Interrupted)
		j.past = true
	case hasAnyPrefix(text, "Started by ", "Finished: ", "ERROR: script returned exit code", "Failed in branch "),
		logtext.HasPrefix(text, `Stage "`) && contains(text, `" skipped due to`):
		s.add(text, Frame)
	default:
		return false
	}
	s.muted = j.past || j.post > 0
	return true
}

func (j *jenkins) marker(s *splitter, marker string) Kind {
	kind := Frame
	switch marker {
	case "stage":
		j.depth++
	case "// stage":
		j.depth--
	case "parallel":
		j.parallel++
	case "// parallel":
		j.parallel--
	case "{ (Declarative: Post Actions)":
		j.post = max(j.depth, 1)
	case "End of Pipeline":
		*j = jenkins{}
	case "sh", "bat", "powershell", "pwsh":
		kind = Echo
	default:
		if j.failed == 0 && isStage(marker, s.failedStep) {
			s.finish(Passed)
			j.failed, j.past = j.depth, false
		}
	}
	if j.post > j.depth {
		j.post = 0
	}
	if j.failed > j.depth && j.parallel == 0 {
		j.failed, j.past = 0, true
	}
	return kind
}

func isStage(marker, name string) bool {
	return name != "" && strings.EqualFold(marker, "{ ("+name+")")
}
