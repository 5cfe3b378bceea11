package jenkins

import (
	"context"
	"fmt"
	"slices"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/provider/remote"
)

// story is what the console and the stage API tell of a build. The build's own
// record names neither a Pipeline's stages nor its nodes.
type story struct {
	root       *stage
	stages     []*stage // in the order of their starts
	commits    []string // named before any of the build's own commands ran
	nodes      []string
	throwaways []string // nodes that a cloud made for this build
	lostNode   string

	abortedBy                          string
	timedOut, superseded, agentRemoved bool
}

// story is never changed once told, so readings share it.
func (s *service) story(ctx context.Context, at place, b build) (*story, error) {
	key := fmt.Sprint(at.link(), b.Timestamp, b.Result) // a job made anew counts from 1 again
	if told, cached := s.stories.Get(key); cached && !b.running() {
		return told, nil
	}
	told := &story{root: &stage{result: b.result()}}
	told.root.started, told.root.finished = span(b.Timestamp, b.Duration)
	consoleErr := s.readConsole(ctx, at, told)
	if consoleErr != nil && !remote.Hidden(consoleErr) {
		return nil, consoleErr
	}
	if b.running() {
		return told, nil
	}
	var api struct{ Stages []describedStage }
	if b.BuiltOn == nil {
		if err := s.get(ctx, at.link("wfapi", "describe"), "", &api); err != nil && !remote.Hidden(err) {
			return nil, err
		}
	}
	told.finish(b, api.Stages)
	if consoleErr == nil {
		s.stories.Add(key, told)
	}
	return told, nil
}

func (s *service) readConsole(ctx context.Context, at place, told *story) error {
	log, err := s.openConsole(ctx, at)
	if err != nil {
		return err
	}
	defer log.Close()
	return scanConsole(log, told)
}

type describedStage struct {
	Name     string `json:"name"`
	Status   string `json:"status"`
	Start    int64  `json:"startTimeMillis"`
	Duration int64  `json:"durationMillis"`
}

func (d describedStage) result() ci.Result {
	switch d.Status {
	case "SUCCESS":
		return ci.Success
	case "FAILED", "UNSTABLE":
		return ci.Failed
	case "NOT_EXECUTED":
		return ci.Skipped
	}
	return ci.Aborted // or still IN_PROGRESS, in a build that was killed
}

func (s *story) finish(b build, described []describedStage) {
	for _, d := range described {
		if d.Start == 0 && d.Duration > 0 {
			d.Start = b.Timestamp // its duration is worth keeping
		}
		s.describe(d)
	}
	if len(described) == 0 && s.root.red() && b.Result != "UNSTABLE" {
		s.blameLastStage()
	}
	for _, st := range s.stages {
		if st.parallel != nil {
			st.parallel.narrow()
		}
	}
	s.placeOnNodes(b)
	for _, st := range s.stages {
		// A stage that never ended is no proof that the next one lay inside it.
		if !st.parent.closed && st.parallel == nil {
			st.parent = s.root
		}
		st.parent.children = append(st.parent.children, st)
	}
}

func (s *story) describe(d describedStage) {
	i := slices.IndexFunc(s.stages, func(st *stage) bool { return st.name == d.Name && !st.described })
	if i < 0 {
		i, s.stages = len(s.stages), append(s.stages, &stage{name: d.Name, parent: s.root})
	}
	st := s.stages[i]
	st.described = true
	st.started, st.finished = span(d.Start, d.Duration)
	// The API calls a stage FAILED that was skipped after a failure, and a
	// branch a SUCCESS if only a stage inside it failed.
	if st.result != ci.Skipped && (!st.red() || d.result() != ci.Success) {
		st.result = d.result()
	}
}

// blameLastStage serves a Jenkins without the stage API.
func (s *story) blameLastStage() {
	if slices.ContainsFunc(s.stages, (*stage).red) {
		return
	}
	for _, st := range slices.Backward(s.stages) {
		if st.result != ci.Skipped && st.name != "Declarative: Post Actions" {
			if st.parallel == nil {
				st.result = s.root.result
			}
			return
		}
	}
}

func (s *story) placeOnNodes(b build) {
	only := ""
	switch {
	case b.BuiltOn != nil && *b.BuiltOn != "":
		only = *b.BuiltOn
	case len(s.nodes) == 1:
		only = s.nodes[0]
	case b.BuiltOn != nil:
		only = "built-in"
	}
	all := append([]*stage{s.root}, s.stages...)
	red := 0
	for _, st := range s.stages {
		if st.red() && !slices.ContainsFunc(s.stages, func(child *stage) bool { return child.parent == st && child.red() }) {
			red++
		}
	}
	for _, st := range all {
		if st.node == "" {
			st.node = only
		}
		if st.red() && red <= 1 && st.node == "" && slices.Contains(s.nodes, s.lostNode) {
			st.node = s.lostNode
		}
	}
}
