package store

import (
	"context"
	"slices"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// Trials returns the latest thousand ended re-runs of jobs that had failed
// with a signature, oldest first.
func (r Reader) Trials(ctx context.Context, repo int64, signature string, since time.Time) ([]ci.Trial, error) {
	type row struct {
		ci.Trial
		execution int64
	}
	rows, err := list(ctx, r, func(t *row) []any {
		return []any{&t.execution, &t.Run.Provider, &t.Run.Key, &t.Outcome, when{&t.At}}
	}, `
		SELECT f.execution_id, r.provider, r.run_key, f.outcome, f.outcome_at
		FROM failures f JOIN executions e ON e.id = f.execution_id JOIN runs r ON r.id = e.run_id
		WHERE f.repo_id = $1 AND f.signature = $2 AND f.outcome_at >= $3 AND f.outcome <> ''
		ORDER BY f.outcome_at DESC, f.execution_id DESC LIMIT 1000`, repo, signature, since)
	// A job with two failures of one signature was still re-run once.
	rows = slices.CompactFunc(rows, func(a, b row) bool { return a.execution == b.execution })
	trials := make([]ci.Trial, 0, len(rows))
	for _, row := range slices.Backward(rows) {
		trials = append(trials, row.Trial)
	}
	return trials, err
}

// Recoveries returns the latest times that a failure passed on a re-run, newest first.
func (r Reader) Recoveries(ctx context.Context, repo int64, fingerprint string, since time.Time) ([]ci.Recovery, error) {
	return list(ctx, r, func(c *ci.Recovery) []any {
		return []any{&c.Pull, &c.Commit, &c.OnDefault, &c.Fork, &c.URL, when{&c.At}}
	}, `
		SELECT r.pull, r.commit_sha, r.on_default, r.fork, e.url, f.seen_at
		FROM failures f JOIN executions e ON e.id = f.execution_id JOIN runs r ON r.id = e.run_id
		WHERE f.repo_id = $1 AND f.fingerprint = $2 AND f.seen_at >= $3 AND f.outcome = $4
		ORDER BY f.seen_at DESC LIMIT 200`, repo, fingerprint, since, ci.Passed)
}

// CountFailures returns how many stored failures have a fingerprint, on other
// commits than the given one.
func (r Reader) CountFailures(ctx context.Context, repo int64, fingerprint, otherThan string) (int, error) {
	count, _, err := first(ctx, r, itself[int], `
		SELECT COUNT(*) FROM failures f JOIN executions e ON e.id = f.execution_id JOIN runs r ON r.id = e.run_id
		WHERE f.repo_id = $1 AND f.fingerprint = $2 AND r.commit_sha <> $3`, repo, fingerprint, otherThan)
	return count, err
}
