package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// trialRuns keeps a common signature's record as cheap to read as a rare one's.
const trialRuns = 100

var errEnough = errors.New("enough rows")

// Trials returns the ended re-runs of jobs that had failed with a signature,
// oldest first: those of the latest hundred runs, and a thousand at most.
func (r Reader) Trials(ctx context.Context, repo int64, signature string, since time.Time) ([]ci.Trial, error) {
	var trials []ci.Trial
	var execution, previous int64
	runs := map[ci.RunID]bool{}
	err := r.each(ctx, func(rows *sql.Rows) error {
		var t ci.Trial
		if err := rows.Scan(&execution, &t.Run.Provider, &t.Run.Key, &t.Outcome, when{&t.At}); err != nil {
			return err
		}
		if runs[t.Run] = true; len(runs) > trialRuns {
			return errEnough
		}
		// A job with two failures of one signature was still re-run once.
		if execution != previous {
			trials, previous = append(trials, t), execution
		}
		return nil
	}, `
		SELECT f.execution_id, r.provider, r.run_key, f.outcome, f.outcome_at
		FROM failures f JOIN executions e ON e.id = f.execution_id JOIN runs r ON r.id = e.run_id
		WHERE f.repo_id = $1 AND f.signature = $2 AND f.outcome_at >= $3 AND f.outcome <> ''
		ORDER BY f.outcome_at DESC, f.execution_id DESC LIMIT 1000`, repo, signature, since)
	if err != nil && !errors.Is(err, errEnough) {
		return nil, err
	}
	slices.Reverse(trials)
	return trials, nil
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
