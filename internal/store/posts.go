package store

import (
	"context"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// Post returns what is known of one of our posts; for a new one, its key alone.
func (r Reader) Post(ctx context.Context, repo int64, key string) (ci.Post, error) {
	post, _, err := first(ctx, r, func(p *ci.Post) []any {
		return []any{&p.State, &p.GitHubID, &p.Digest, when{&p.Written}, &p.Unanswered}
	},
		`SELECT state, github_id, digest, written_at, unanswered FROM posts WHERE repo_id = $1 AND key = $2`, repo, key)
	post.Key = key
	return post, err
}

// SavePost stores a post.
func (t Tx) SavePost(ctx context.Context, repo int64, p ci.Post) error {
	return t.do(ctx, `
		INSERT INTO posts (repo_id, key, state, github_id, digest, written_at, unanswered) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (repo_id, key) DO UPDATE SET state = excluded.state, github_id = excluded.github_id,
			digest = excluded.digest, written_at = excluded.written_at, unanswered = excluded.unanswered`,
		repo, p.Key, p.State, p.GitHubID, p.Digest, p.Written, p.Unanswered)
}
