package store

import (
	"context"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// Fixes returns a repository's fixes, oldest first.
func (r Reader) Fixes(ctx context.Context, repo int64) ([]ci.Fix, error) {
	return list(ctx, r, func(f *ci.Fix) []any {
		return []any{&f.Signature, &f.Commit, &f.By, when{&f.At}, &f.Issue, &f.ReturnURL, &f.Announced}
	}, `SELECT signature, commit_sha, fixed_by, fixed_at, issue, return_url, announced
		FROM fixes WHERE repo_id = $1 ORDER BY fixed_at, signature`, repo)
}

// SaveFix stores a signature's fix, in place of any earlier one.
func (t Tx) SaveFix(ctx context.Context, repo int64, fix ci.Fix) error {
	return t.do(ctx, `
		INSERT INTO fixes (repo_id, signature, commit_sha, fixed_by, fixed_at, issue, return_url, announced)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (repo_id, signature) DO UPDATE SET commit_sha = excluded.commit_sha, fixed_by = excluded.fixed_by,
			fixed_at = excluded.fixed_at, issue = excluded.issue, return_url = excluded.return_url, announced = excluded.announced`,
		repo, fix.Signature, fix.Commit, fix.By, fix.At, fix.Issue, fix.ReturnURL, fix.Announced)
}

// MarkReturned notes that a fixed failure came back, and reports whether that is news.
func (t Tx) MarkReturned(ctx context.Context, repo int64, fix ci.Fix, url string) (bool, error) {
	changed, err := t.exec(ctx, `
		UPDATE fixes SET return_url = $4 WHERE repo_id = $1 AND signature = $2 AND commit_sha = $3 AND return_url = ''`,
		repo, fix.Signature, fix.Commit, url)
	return changed > 0, err
}

// RemoveFix lets a signature excuse failures again.
func (t Tx) RemoveFix(ctx context.Context, repo int64, signature string) error {
	return t.do(ctx, `DELETE FROM fixes WHERE repo_id = $1 AND signature = $2`, repo, signature)
}
