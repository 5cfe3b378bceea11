package store

import (
	"context"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// LatestRun returns when a repository's newest run started, and whether it has any.
func (r Reader) LatestRun(ctx context.Context, repo int64) (time.Time, bool, error) {
	return first(ctx, r, func(t *time.Time) []any { return []any{when{t}} },
		`SELECT started_at FROM runs WHERE repo_id = $1 ORDER BY started_at DESC LIMIT 1`, repo)
}

// DailyResults counts the runs in a span by day and result.
func (r Reader) DailyResults(ctx context.Context, repo int64, span Span) ([]ci.RunCount, error) {
	condition, args := span.where(repo)
	return list(ctx, r, func(c *ci.RunCount) []any { return []any{when{&c.Day}, &c.Result, &c.Count} }, `
		SELECT started_at / 86400000 * 86400000, result, COUNT(*) FROM runs r
		WHERE NOT foreign_ci AND `+condition+` GROUP BY 1, 2`, args...)
}

const latestRuns = `(SELECT id, branch FROM runs WHERE repo_id = $1 ORDER BY started_at DESC LIMIT 500) r`

// RecentBranches returns the busiest branches of a repository's latest runs.
func (r Reader) RecentBranches(ctx context.Context, repo int64) ([]string, error) {
	return list(ctx, r, itself[string],
		`SELECT branch FROM `+latestRuns+` WHERE branch <> '' GROUP BY branch ORDER BY COUNT(*) DESC, branch LIMIT 100`, repo)
}

// RecentJobs returns the names of the jobs in a repository's latest runs.
func (r Reader) RecentJobs(ctx context.Context, repo int64) ([]string, error) {
	return list(ctx, r, itself[string], `SELECT DISTINCT e.job FROM `+latestRuns+` CROSS JOIN executions e
		WHERE e.run_id = r.id AND e.job <> '' AND NOT e.ignored ORDER BY e.job LIMIT 300`, repo)
}
