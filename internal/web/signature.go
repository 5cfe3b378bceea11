package web

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/mulligan-ci/mulligan/classifier"
	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/stats"
	"github.com/mulligan-ci/mulligan/internal/store"
)

type signatureView struct {
	scope
	pagedFailures
	Record     stats.Signature
	Definition classifier.Signature // of one that matches text
	Fix        stats.Fix
	Hits       chart
	Excerpt    []logLine // of the first failure listed
}

func (s *server) signature(ctx context.Context, r *http.Request, in scope) (page, error) {
	id := r.PathValue("id")
	view := signatureView{scope: in}
	if err := s.describe(ctx, id, &view); err != nil {
		return page{}, err
	}
	only := in.Filter.failures(in.Now)
	only.Signature = id
	days, err := s.Store.FailuresByDay(ctx, in.Repo.ID, only)
	if err != nil {
		return page{}, err
	}
	if sorted := slices.SortedFunc(maps.Keys(days), time.Time.Compare); len(sorted) > 0 {
		view.Hits = hitsChart(in.timeline(sorted[0], sorted[len(sorted)-1]), days)
	}
	if view.pagedFailures, err = s.pageOfFailures(ctx, r, in, only); err != nil {
		return page{}, err
	}
	if jobs := view.List.Jobs; len(jobs) > 0 {
		var evidence ci.Evidence
		evidence, err = s.Store.EvidenceOf(ctx, in.Repo.ID, jobs[0])
		view.Excerpt = markCause(evidence.Reading.Excerpt, jobs[0].Cause.Text)
	}
	return page{template: "signature", Title: id, Trail: in.trail(), View: view}, err
}

// describe finds a signature's definition and record. One that is no longer in
// force keeps its page for as long as it has failures.
func (s *server) describe(ctx context.Context, id string, view *signatureView) error {
	signature, err := s.signatureInForce(ctx, view.scope, id)
	if err != nil {
		return err
	}
	if signature.ID == "" {
		past, err := s.Store.FailedJobs(ctx, view.Repo.ID, store.FailureFilter{Signature: id}, 0, 1)
		if err != nil {
			return err
		}
		if len(past) == 0 {
			return notFound("This repository has no such signature.")
		}
		signature = ci.Signature{ID: id, Verdict: past[0].Verdict}
	}
	definitions, err := s.Store.Patterns(ctx, view.Repo.ID)
	if err != nil {
		return err
	}
	report, err := s.report(ctx, view.scope)
	view.Definition = find(definitions, func(d classifier.Signature) bool { return d.ID == id })
	view.Fix = find(report.Fixes, func(f stats.Fix) bool { return f.Signature == id })
	view.Record = find(report.Signatures, func(r stats.Signature) bool { return r.ID == id })
	view.Record.Signature = signature
	return err
}

// signatureInForce returns the zero value if there is none with that id.
func (s *server) signatureInForce(ctx context.Context, in scope, id string) (ci.Signature, error) {
	all, err := s.Store.Signatures(ctx, in.Repo.ID)
	return find(all, func(one ci.Signature) bool { return one.ID == id }), err
}

func find[T any](all []T, wanted func(T) bool) (found T) {
	if at := slices.IndexFunc(all, wanted); at >= 0 {
		return all[at]
	}
	return found
}
