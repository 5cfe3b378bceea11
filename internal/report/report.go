// Package report loads a repository's history and computes its report.
package report

import (
	"context"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/stats"
	"github.com/mulligan-ci/mulligan/internal/store"
)

// Window is a Range.Latest that keeps a report quick enough for a server to
// build again and again.
const Window = 50_000

// Range says what a report covers. Its zero value covers all that is stored.
type Range struct {
	Since, Until time.Time // by a run's start; Until is exclusive
	Branch       string
	Job          string // this job alone: its result stands for its run's
	Runs         *Numbers
	// Latest, if set, keeps findings, costs and the table of attempts to about
	// that many of the newest executions. Rates and hits still count every run.
	Latest int
	// Private is for a report that stays off GitHub: it may quote the logs of
	// runs that are marked secret.
	Private bool
}

// Numbers is a range of run numbers, both ends included.
type Numbers struct{ From, To int64 }

// Build returns a repository's report.
func Build(ctx context.Context, s *store.Store, repo ci.Repo, within Range, now time.Time) (stats.Report, error) {
	span := store.Span{Since: within.Since, Until: within.Until, Branch: within.Branch}
	runs, err := s.History(ctx, repo.ID, span, func(run *ci.PastRun) bool { return !run.Foreign })
	if err != nil {
		return stats.Report{}, err
	}
	return stats.Compute(stats.History{Runs: runs}, now), nil
}
