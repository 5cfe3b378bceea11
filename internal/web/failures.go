package web

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/store"
)

const (
	failuresPerPage = 50
	relatedFailures = 6
)

// failureList is a page of failed jobs.
type failureList struct {
	scope
	Jobs []ci.FailedJob
	More bool
}

func (s *server) listFailures(ctx context.Context, in scope, only store.FailureFilter, number, size int) (failureList, error) {
	jobs, err := s.Store.FailedJobs(ctx, in.Repo.ID, only, (number-1)*size, size+1)
	return failureList{in, head(jobs, size), len(jobs) > size}, err
}

// pagedFailures is the part of a list that a request asks for, under its form.
type pagedFailures struct {
	Form  form
	List  failureList
	Pager pager
}

func (s *server) pageOfFailures(ctx context.Context, r *http.Request, in scope, only store.FailureFilter) (p pagedFailures, err error) {
	number, err := pageNumber(r.URL.Query())
	if err != nil {
		return p, err
	}
	if p.List, err = s.listFailures(ctx, in, only, number, failuresPerPage); err != nil {
		return p, err
	}
	p.Pager = newPager(r.URL, number, p.List.More)
	p.Form, err = s.form(ctx, r, in)
	p.Form.Fingerprint, p.Form.Runner = only.Fingerprint, only.Runner
	return p, err
}

func (s *server) failures(ctx context.Context, r *http.Request, in scope) (page, error) {
	only := in.Filter.failures(in.Now)
	only.Fingerprint, only.Runner = r.URL.Query().Get("fingerprint"), r.URL.Query().Get("runner")
	view, err := s.pageOfFailures(ctx, r, in, only)
	return page{template: "failures", Title: "Failures", Trail: in.trail(), View: view}, err
}

type failureView struct {
	scope
	Job ci.FailedJob
	ci.Evidence
	Signature      ci.Signature // the cause's, if it is in force
	Excerpt        []logLine
	Siblings, Same failureList
}

// KnownLater reports whether the failure got its signature, by teaching or
// learning, only after it had been judged.
func (v failureView) KnownLater() bool {
	return v.Signature.Fingerprint != "" && v.Judgement.Cause().Signature != v.Signature.ID
}

func (s *server) failure(ctx context.Context, r *http.Request, in scope) (page, error) {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64) // no execution has the id 0
	job, found, err := s.Store.FailedJob(ctx, in.Repo.ID, id)
	if err != nil {
		return page{}, err
	}
	if !found {
		return page{}, notFound("This repository has no such failure. It may have passed the retention period.")
	}
	view := failureView{scope: in, Job: job}
	if view.Evidence, err = s.Store.EvidenceOf(ctx, in.Repo.ID, job); err != nil {
		return page{}, err
	}
	view.Excerpt = markCause(view.Reading.Excerpt, job.Cause.Text)
	if view.Signature, err = s.signatureInForce(ctx, in, job.Cause.Signature); err != nil {
		return page{}, err
	}
	if view.Siblings, err = s.related(ctx, view, store.FailureFilter{Run: &job.Run}); err != nil {
		return page{}, err
	}
	if job.Cause.Fingerprint != "" {
		view.Same, err = s.related(ctx, view, store.FailureFilter{Fingerprint: job.Cause.Fingerprint})
	}
	trail := append(in.trail(), link{"Failures", in.FailuresURL()})
	return page{template: "failure", Title: jobName(job), Trail: trail, View: view}, err
}

// related lists failures other than the one on show.
func (s *server) related(ctx context.Context, view failureView, only store.FailureFilter) (failureList, error) {
	list, err := s.listFailures(ctx, view.scope, only, 1, relatedFailures)
	list.Jobs = slices.DeleteFunc(list.Jobs, func(job ci.FailedJob) bool { return job.ID == view.Job.ID })
	return list, err
}

type logLine struct {
	Text  string
	Cause bool
}

// markCause splits an excerpt, and marks the first line that holds the cause.
func markCause(excerpt, cause string) []logLine {
	cause = strings.TrimSpace(strings.TrimSuffix(cause, "…"))
	var lines []logLine
	for text := range strings.Lines(excerpt) {
		holds := cause != "" && strings.Contains(text, cause)
		if holds {
			cause = ""
		}
		lines = append(lines, logLine{strings.TrimSuffix(text, "\n"), holds})
	}
	return lines
}
