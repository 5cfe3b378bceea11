package store

import (
	"context"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// SeenPull is a pull request as last seen.
type SeenPull struct {
	ci.Pull
	// Seen is when it was read from GitHub. It is zero if a webhook has come
	// since: those arrive in any order, so they are only hints.
	Seen time.Time
}

const selectPull = `SELECT number, author, open, commit_sha, branch, head_owner, fork, base_branch, seen_at FROM pulls `

func pullFields(p *SeenPull) []any {
	return []any{&p.Number, &p.Author, &p.Open, &p.Commit, &p.Branch, &p.HeadOwner, &p.Fork, &p.BaseBranch, when{&p.Seen}}
}

// Pull returns a stored pull request.
func (r Reader) Pull(ctx context.Context, repo int64, number int) (SeenPull, bool, error) {
	return first(ctx, r, pullFields, selectPull+`WHERE repo_id = $1 AND number = $2`, repo, number)
}

// PullsLike returns the open pull requests that have a commit or a branch as their head.
func (r Reader) PullsLike(ctx context.Context, repo int64, commit, branch string) ([]ci.Pull, error) {
	seen, err := list(ctx, r, pullFields, selectPull+`WHERE repo_id = $1 AND open AND number IN (
		SELECT number FROM pulls WHERE repo_id = $1 AND commit_sha = $2
		UNION ALL
		SELECT number FROM pulls WHERE repo_id = $1 AND branch = $3) ORDER BY number`, repo, commit, branch)
	pulls := make([]ci.Pull, len(seen))
	for i, pull := range seen {
		pulls[i] = pull.Pull
	}
	return pulls, err
}

// SavePull stores a pull request.
func (t Tx) SavePull(ctx context.Context, repo int64, p SeenPull) error {
	return t.do(ctx, `
		INSERT INTO pulls (repo_id, number, author, open, commit_sha, branch, head_owner, fork, base_branch, seen_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (repo_id, number) DO UPDATE SET author = excluded.author, open = excluded.open,
			commit_sha = excluded.commit_sha, branch = excluded.branch, head_owner = excluded.head_owner,
			fork = excluded.fork, base_branch = excluded.base_branch, seen_at = excluded.seen_at`,
		repo, p.Number, p.Author, p.Open, p.Commit, p.Branch, p.HeadOwner, p.Fork, p.BaseBranch, p.Seen)
}
