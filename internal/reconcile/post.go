package reconcile

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/store"
)

// twinPatience is how long a create with no clear answer may take to arrive.
const twinPatience = 15 * time.Second

// promptCreates is how many such calls are made without a pause.
const promptCreates = 4

// nextCreate spaces further ones out ever more: each may leave a twin that a faulty list doesn't show.
func nextCreate(post ci.Post) time.Time {
	const firstPause, mostDoublings = 10 * time.Minute, 10
	if post.Unanswered < promptCreates {
		return time.Time{}
	}
	return post.Written.Add(firstPause << min(post.Unanswered-promptCreates, mostDoublings))
}

// draft is a comment that must exist once, with this text.
type draft struct {
	thread int
	key    string
	marker string // the body's first line, by which it is found
	text   string
	// start is false if the text is worth an edit, but not a new comment.
	start bool
}

func (d draft) body() string { return d.marker + "\n" + d.text }

// publish brings a comment up to date. It makes no call if it is already. A
// thread that is locked or gone is no error: asking again would not help.
func (w *worker) publish(ctx context.Context, d draft) (ci.Post, error) {
	post, err := w.Store.Post(ctx, w.repo.ID, d.key)
	if err != nil || (post.State == ci.PostWritten && post.Digest == digest(d.text)) || (post.State == "" && !d.start) {
		return post, err
	}
	err = w.write(ctx, &post, d)
	if final(err) {
		w.Log.WarnContext(ctx, "a comment could not be written", "repository", w.repo.FullName(), "thread", d.thread, "error", err)
		return post, nil
	}
	return post, err
}

func (w *worker) write(ctx context.Context, post *ci.Post, d draft) error {
	if post.State != ci.PostWritten {
		if err := w.findComment(ctx, post, d); err != nil {
			return err
		}
	}
	if post.GitHubID != 0 {
		var err error
		if post.Digest != digest(d.text) {
			err = w.editComment(ctx, post, d)
		}
		if !missing(err) {
			if err != nil {
				return err
			}
			return w.savePost(ctx, post, ci.PostWritten, digest(d.text))
		}
		// Somebody deleted it, unless the list still has it.
		if comments, listErr := w.Forge.Comments(ctx, w.repo.Repo, d.thread); listErr != nil {
			return listErr
		} else if slices.ContainsFunc(comments, func(c ci.Comment) bool { return c.ID == post.GitHubID }) {
			return errors.New("GitHub lists a comment that it could not find to edit")
		}
		post.GitHubID, post.State = 0, ""
	}
	if !d.start {
		return w.savePost(ctx, post, "", "")
	}
	return w.create(ctx, post, digest(d.text), func() (int64, error) {
		return w.Forge.CreateComment(ctx, w.repo.Repo, d.thread, d.body())
	})
}

// editComment first forgets the old text: an edit may arrive with no answer,
// and the text may then change back to what is on record.
func (w *worker) editComment(ctx context.Context, post *ci.Post, d draft) error {
	if err := w.savePost(ctx, post, post.State, ""); err != nil {
		return err
	}
	return w.Forge.EditComment(ctx, w.repo.Repo, post.GitHubID, d.body())
}

// findComment looks for the comment by marker and by author, and removes its twins.
func (w *worker) findComment(ctx context.Context, post *ci.Post, d draft) error {
	comments, err := w.Forge.Comments(ctx, w.repo.Repo, d.thread)
	if err != nil {
		return err
	}
	ours := slices.DeleteFunc(comments, func(c ci.Comment) bool { return !c.Ours || !strings.HasPrefix(c.Body, d.marker) })
	if len(ours) == 0 {
		return nil
	}
	for _, twin := range ours[1:] {
		if err := w.Forge.DeleteComment(ctx, w.repo.Repo, twin.ID); err != nil && !missing(err) {
			return err
		}
	}
	if post.GitHubID, post.Digest = ours[0].ID, ""; strings.TrimSpace(ours[0].Body) == strings.TrimSpace(d.body()) {
		post.Digest = digest(d.text)
	}
	return nil
}

// create commits that a call may arrive, makes it, and stores the answer.
func (w *worker) create(ctx context.Context, post *ci.Post, textDigest string, call func() (int64, error)) error {
	before, after := post.State, ci.PostWritten
	if before == ci.PostCreating {
		after = ci.PostDoubtful // the earlier call may yet arrive
	}
	if post.Unanswered++; post.Unanswered >= promptCreates {
		post.Written = w.Now()
	}
	if err := w.savePost(ctx, post, ci.PostCreating, ""); err != nil {
		return err
	}
	id, err := call()
	switch {
	case err == nil:
		post.GitHubID = id
		return w.savePost(ctx, post, after, textDigest)
	case postponed(err):
		post.Unanswered--
		return errors.Join(err, w.savePost(ctx, post, before, ""))
	}
	return err
}

func (w *worker) savePost(ctx context.Context, post *ci.Post, state ci.PostState, textDigest string) error {
	if post.State, post.Digest = state, textDigest; textDigest != "" {
		post.Written, post.Unanswered = w.Now(), 0
	}
	ctx, cancel := toStoreAnswer(ctx)
	defer cancel()
	return w.Store.Write(ctx, func(tx store.Tx) error { return tx.SavePost(ctx, w.repo.ID, *post) })
}
