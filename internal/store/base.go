package store

import (
	"context"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// ofBranch limits runs r to those of branch $2 itself, in repository $1.
const ofBranch = `r.repo_id = $1 AND r.branch = $2 AND r.pull = 0 AND NOT r.fork AND r.event IN ('push', 'schedule')`

// BranchFailures returns a failure's latest showings on a branch that no re-run
// cleared, newest first. At is when the failing run's commit was first run.
func (r Reader) BranchFailures(ctx context.Context, repo int64, branch, fingerprint string, since time.Time) ([]ci.BaseMatch, error) {
	return list(ctx, r, func(m *ci.BaseMatch) []any { return []any{&m.Branch, &m.Job, &m.Label, &m.URL, when{&m.At}} }, `
		SELECT branch, job, label, url, began FROM (
			SELECT r.branch, e.job, r.label, e.url, f.seen_at,
				(SELECT a.started_at FROM runs a WHERE a.repo_id = $1 AND a.provider = r.provider AND a.run_key = r.run_key
					ORDER BY a.attempt LIMIT 1) AS began
			FROM failures f CROSS JOIN executions e CROSS JOIN runs r
			WHERE f.repo_id = $1 AND f.fingerprint = $3 AND f.seen_at >= $4 AND f.outcome = ''
				AND e.id = f.execution_id AND r.id = e.run_id AND `+ofBranch+`
			ORDER BY f.seen_at DESC LIMIT 50) latest
		ORDER BY began DESC, seen_at DESC`, repo, branch, fingerprint, since)
}

// FixedIn returns the first commit after a branch's failure on which its job passed.
func (r Reader) FixedIn(ctx context.Context, repo int64, failure ci.BaseMatch) (string, error) {
	commit, _, err := first(ctx, r, itself[string], `
		SELECT r.commit_sha FROM runs r CROSS JOIN executions e
		WHERE `+ofBranch+` AND r.attempt = 1 AND r.started_at >= $3 AND r.result <> 'running' AND r.label <> $5
			AND e.run_id = r.id AND e.job = $4 AND e.result = 'success'
			AND (r.started_at > $3 OR r.id > (SELECT MAX(x.id) FROM runs x WHERE x.repo_id = $1 AND x.started_at = $3 AND x.label = $5))
		ORDER BY r.started_at LIMIT 1`, repo, failure.Branch, failure.At, failure.Job, failure.Label)
	return commit, err
}

// BranchJobs returns the jobs of a workflow's latest ended run on a branch, if
// that is among the branch's last few hundred.
func (r Reader) BranchJobs(ctx context.Context, repo int64, branch string, run ci.Run) ([]string, error) {
	return list(ctx, r, itself[string], `
		SELECT job FROM executions WHERE run_id = (
			SELECT id FROM (SELECT id, provider, workflow_key, attempt, result, started_at FROM runs r
				WHERE `+ofBranch+` ORDER BY r.started_at DESC LIMIT 300) recent
			WHERE provider = $3 AND workflow_key = $4 AND attempt = 1 AND result IN ('success', 'failure')
			ORDER BY started_at DESC LIMIT 1)
		ORDER BY job`, repo, branch, run.Provider, run.WorkflowKey)
}

// RanOnBranch reports whether a job is in any of a branch's last thousand runs.
func (r Reader) RanOnBranch(ctx context.Context, repo int64, branch, job string) (bool, error) {
	_, found, err := first(ctx, r, itself[int], `
		SELECT 1 FROM (SELECT r.id FROM runs r WHERE `+ofBranch+` ORDER BY r.started_at DESC LIMIT 1000) recent
		CROSS JOIN executions e WHERE e.run_id = recent.id AND e.job = $3 LIMIT 1`, repo, branch, job)
	return found, err
}
