package store

import (
	"context"
	"fmt"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// FailureFilter selects failed executions. Its zero value selects them all.
type FailureFilter struct {
	Span
	Job, Runner string
	Verdict     ci.Verdict
	Signature   string
	Fingerprint string
	Run         *ci.PastRun // that attempt alone
}

// shownFailure leaves out ignored jobs, and those that were merely cancelled.
const shownFailure = ` AND NOT e.ignored AND e.result <> 'success' AND (e.verdict <> '' OR e.result IN ('failure', 'timed_out'))`

// from returns the tables and the conditions, on runs r and executions e.
func (f FailureFilter) from(repo int64) (string, []any) {
	condition, args := f.where(repo)
	and := func(clause, value string) {
		if value != "" {
			args = append(args, value)
			condition += " AND " + fmt.Sprintf(clause, len(args))
		}
	}
	and("e.job = $%d", f.Job)
	and("e.runner = $%d", f.Runner)
	and("COALESCE(NULLIF(e.verdict, ''), 'unknown') = $%d", string(f.Verdict))
	and("e.id IN (SELECT execution_id FROM failures WHERE repo_id = $1 AND signature = $%d)", f.Signature)
	and("e.id IN (SELECT execution_id FROM failures WHERE repo_id = $1 AND fingerprint = $%d)", f.Fingerprint)
	if f.Run != nil {
		args = append(args, f.Run.Provider, f.Run.Key, f.Run.Attempt)
		condition += fmt.Sprintf(" AND r.provider = $%d AND r.run_key = $%d AND r.attempt = $%d", len(args)-2, len(args)-1, len(args))
	}
	// SQLite reads the left table of a CROSS JOIN first: the newest runs until
	// a page is full, or else the few executions that one failure struck.
	tables := "runs r CROSS JOIN executions e"
	if f.Signature != "" || f.Fingerprint != "" {
		tables = "executions e CROSS JOIN runs r"
	}
	return tables + " " + joinCause + " WHERE e.run_id = r.id AND " + condition + shownFailure, args
}

const (
	joinCause       = `LEFT JOIN failures f ON f.execution_id = e.id AND f.position = 0`
	selectFailedJob = `
	SELECT e.id, e.job, e.result, COALESCE(NULLIF(e.verdict, ''), 'unknown'), e.soft, e.runner, e.hosted, e.url,
		CASE WHEN e.started_at > 0 THEN e.started_at ELSE r.started_at END,
		CASE WHEN e.duration_ms BETWEEN 0 AND 2592000000 THEN e.duration_ms * 1000000 ELSE 0 END,
		COALESCE(f.test, ''), COALESCE(f.text, ''), COALESCE(f.fingerprint, ''), COALESCE(f.signature, ''), COALESCE(f.outcome, ''),
		r.provider, r.run_key, r.attempt, r.label, r.workflow, r.commit_sha, r.branch, r.pull, r.url,
		r.source = 'import', r.explanation
	FROM `
)

func failedJobFields(j *ci.FailedJob) []any {
	return []any{&j.ID, &j.Name, &j.Result, &j.Verdict, &j.Soft, &j.Runner, &j.Hosted, &j.URL, when{&j.At}, &j.Duration,
		&j.Cause.Test, &j.Cause.Text, &j.Cause.Fingerprint, &j.Cause.Signature, &j.Outcome,
		&j.Run.Provider, &j.Run.Key, &j.Run.Attempt, &j.Run.Label, &j.Run.Workflow, &j.Run.Commit, &j.Run.Branch, &j.Run.Pull, &j.Run.URL,
		&j.Run.Imported, document{&j.Decision}}
}

// FailedJobs returns a page of failed executions, those of the newest run first.
func (r Reader) FailedJobs(ctx context.Context, repo int64, filter FailureFilter, skip, limit int) ([]ci.FailedJob, error) {
	from, args := filter.from(repo)
	return list(ctx, r, failedJobFields, selectFailedJob+from+
		fmt.Sprintf(` ORDER BY r.started_at DESC, r.id DESC, e.id LIMIT %d OFFSET %d`, limit, skip), args...)
}

// FailedJob returns one of a repository's failed executions.
func (r Reader) FailedJob(ctx context.Context, repo, id int64) (ci.FailedJob, bool, error) {
	return first(ctx, r, failedJobFields, selectFailedJob+`executions e JOIN runs r ON r.id = e.run_id `+joinCause+`
		WHERE e.id = $2 AND r.repo_id = $1`+shownFailure, repo, id)
}

// FailuresByDay counts failed executions by the day, in UTC, on which their run started.
func (r Reader) FailuresByDay(ctx context.Context, repo int64, filter FailureFilter) (map[time.Time]int, error) {
	from, args := filter.from(repo)
	counts, err := list(ctx, r, func(c *ci.RunCount) []any { return []any{when{&c.Day}, &c.Count} },
		`SELECT r.started_at / 86400000 * 86400000, COUNT(*) FROM `+from+` AND r.started_at > 0 GROUP BY 1`, args...)
	days := map[time.Time]int{}
	for _, count := range counts {
		days[count.Day] = count.Count
	}
	return days, err
}

// EvidenceOf returns what is kept of a failed execution.
func (r Reader) EvidenceOf(ctx context.Context, repo int64, job ci.FailedJob) (ci.Evidence, error) {
	evidence, _, err := first(ctx, r, func(e *ci.Evidence) []any {
		return []any{document{&e.Dimensions}, document{&e.Reading}, document{&e.Judgement}}
	}, `SELECT e.dimensions, v.reading, v.judgement
		FROM executions e LEFT JOIN evidence v ON v.execution_id = e.id WHERE e.id = $1`, job.ID)
	if err != nil {
		return evidence, err
	}
	evidence.Failures, err = list(ctx, r, func(f *ci.Failure) []any {
		return []any{&f.Test, &f.Text, &f.Fingerprint, &f.Verdict, &f.Signature}
	}, `SELECT test, text, fingerprint, verdict, signature FROM failures WHERE execution_id = $1 ORDER BY position LIMIT 200`, job.ID)
	if err != nil {
		return evidence, err
	}
	evidence.Tries, err = list(ctx, r, func(t *ci.Try) []any {
		return []any{&t.ID, &t.Attempt, &t.Result, &t.Verdict, &t.Runner, &t.URL}
	}, `SELECT e.id, r.attempt, e.result, e.verdict, e.runner, e.url FROM runs r CROSS JOIN executions e
		WHERE e.run_id = r.id AND r.repo_id = $1 AND r.provider = $2 AND r.run_key = $3 AND e.job = $4 AND NOT e.ignored
		ORDER BY r.attempt, e.id LIMIT 100`, repo, job.Run.Provider, job.Run.Key, job.Name)
	return evidence, err
}
