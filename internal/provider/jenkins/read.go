package jenkins

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/provider/remote"
)

func (s *service) Read(ctx context.Context, at remote.Address) (remote.Reading, error) {
	here := s.locate(at.Link)
	family, _, err := s.family(ctx, here, at.Commit)
	if err != nil {
		return remote.Reading{}, err
	}
	r := remote.Reading{Run: describe(here, family[0], at.Commit), Findings: map[string]ci.Findings{}}
	namesCommit := false
	for _, b := range family {
		story, err := s.addAttempt(ctx, &r, here.with(b.Number), b)
		if err != nil {
			return remote.Reading{}, err
		}
		namesCommit = namesCommit || len(b.commits())+len(story.commits) > 0
	}
	switch first := family[0]; {
	case !namesCommit:
		r.Secret, r.NoRerun = true, "The Jenkins build does not say which commit it built, so a rebuild can't be pinned to this one."
	case !first.pinned(at.Commit):
		r.NoRerun = "Jenkins can't pin this job's rebuild to the same commit: the build has no recorded revision, and no parameter names the commit."
	case first.repeats() != 0:
		err = s.checkHistory(ctx, &r, here.with(first.repeats()))
	}
	if r.NoRerun == "" && r.Latest().Result != ci.Running {
		r.Targets = []ci.Target{{Scope: ci.WholeRun, Blind: true}}
	}
	return r, err
}

// checkHistory ends a loop in which each rebuild pushes the one before it out of the job's history.
func (s *service) checkHistory(ctx context.Context, r *remote.Reading, repeated place) error {
	_, err := s.build(ctx, repeated)
	if remote.Hidden(err) {
		r.NoRerun = "Jenkins has discarded the build that this one repeats, so its re-runs can't be counted."
		return nil
	}
	return err
}

func (s *service) addAttempt(ctx context.Context, r *remote.Reading, at place, b build) (*story, error) {
	attempt := ci.Attempt{Number: len(r.Attempts) + 1, Label: at.label(), URL: at.link().String() + "/", Result: b.result()}
	started, finished := span(b.Timestamp, b.Duration)
	attempt.Started, r.CancelledBy = started, ""
	if b.running() {
		r.Attempts = append(r.Attempts, attempt)
		return &story{}, nil
	}
	story, err := s.story(ctx, at, b)
	if err != nil {
		return nil, err
	}
	end := endOf(b, story)
	attempt.Result, attempt.Finished, r.CancelledBy = end.result, finished, end.StoppedBy
	r.Attempts = append(r.Attempts, attempt)

	names := remote.Names{}
	for _, stage := range story.root.jobs(r.Workflow, r.Jobs) {
		job := ci.Job{
			Ref: at.label(), Name: names.Unique(cmp.Or(stage.fullName(), r.Workflow)), URL: at.link("console").String(),
			Attempt: attempt.Number, LastAttempt: attempt.Number,
			Runner: stage.node, Hosted: slices.Contains(story.throwaways, stage.node), Started: stage.started, Finished: stage.finished,
		}
		job.Key = job.Ref + "/" + job.Name
		job.Result, r.Findings[job.Key] = end.of(stage, story)
		job.Soft = job.Result.Red() && attempt.Result == ci.Success // the Pipeline caught the error
		r.Jobs = append(r.Jobs, job)
	}
	return story, nil
}

// describe tells a multibranch project's job, named after a branch or a pull request, from a plain one.
func describe(at place, b build, commit string) ci.Run {
	names := at.names()
	last := names[len(names)-1]
	run := ci.Run{Trigger: ci.Push, Branch: b.branch(commit)}
	parameters, _ := b.parameters()
	pull := remote.Number(parameters["ghprbPullId"])

	if ofPull := pullOf(last); len(names) > 1 && (ofPull > 0 || last == run.Branch || run.Branch == "" && b.replayable()) {
		names, run.Branch, pull = names[:len(names)-1], last, ofPull
	}
	if pull > 0 && strings.HasSuffix(last, "-head") {
		names = append(names, "head") // which may be built beside the merge
	}
	run.Workflow = strings.Join(names, " / ") // so that deploy* covers a job in a folder
	run.WorkflowKey = at.job.Origin + "/" + run.Workflow
	switch {
	case pull > 0:
		run.Trigger, run.Pulls, run.Branch = ci.PullRequest, []int{int(pull)}, parameters["ghprbSourceBranch"]
	case strings.HasPrefix(run.Branch, "refs/tags/") || b.ofTag():
		run.Trigger = ci.Tag
	case b.scheduled():
		run.Trigger = ci.Schedule
	}
	return run
}

// pullOf reads PR-12, PR-12-head or PR-12-merge.
func pullOf(job string) int64 {
	rest, named := strings.CutPrefix(job, "PR-")
	if !named {
		return 0
	}
	return remote.Number(strings.TrimSuffix(strings.TrimSuffix(rest, "-head"), "-merge"))
}

func (b build) ofTag() bool {
	return slices.ContainsFunc(b.Actions, func(a action) bool { return strings.Contains(a.Revision.Class, "TagSCMRevision") })
}

// branch returns the name under which the commit was checked out, or the only checkout's.
func (b build) branch(commit string) string {
	checkouts := slices.DeleteFunc(slices.Clone(b.Actions), func(a action) bool { return len(a.Checkout.Branch) == 0 })
	for _, a := range checkouts {
		name := a.Checkout.Branch[0].Name
		if a.Checkout.SHA1 != commit && len(checkouts) > 1 || name == "detached" || remote.IsCommit(name) {
			continue
		}
		for _, prefix := range []string{"refs/heads/", "refs/remotes/", "origin/"} {
			name = strings.TrimPrefix(name, prefix)
		}
		return name
	}
	return ""
}
