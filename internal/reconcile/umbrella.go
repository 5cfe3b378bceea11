package reconcile

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/render"
	"github.com/mulligan-ci/mulligan/internal/report"
	"github.com/mulligan-ci/mulligan/internal/stats"
	"github.com/mulligan-ci/mulligan/internal/store"
)

const (
	umbrellaTitle = "CI failures, kept by mulligan"
	// umbrellaLag lets a run's comment go first.
	umbrellaLag = time.Second
)

// wakeUmbrella asks for a refresh. Until there is an umbrella, only a failure
// that belongs in one is worth a prompt look.
func (w *worker) wakeUmbrella(ctx context.Context, tx store.Tx, belongs bool, delay time.Duration) error {
	if w.config.Observe || w.config.Umbrella.Off {
		return nil
	}
	post, err := tx.Post(ctx, w.repo.ID, ci.UmbrellaPost)
	if err != nil {
		return err
	}
	if post.State == "" && !belongs && w.config.Umbrella.Issue == 0 {
		delay += w.UmbrellaInterval
	}
	return tx.Wake(ctx, w.umbrellaSubject(), later(w.Now().Add(delay+umbrellaLag), post.Written.Add(w.UmbrellaInterval)))
}

// umbrella brings the repository's umbrella issue up to date.
func (w *worker) umbrella(ctx context.Context) error {
	if w.repo.Config.ReadAt.IsZero() {
		return nil
	}
	if err := w.readConfigIfOld(ctx); err != nil || w.config.Observe || w.config.Umbrella.Off {
		return err
	}
	post, err := w.Store.Post(ctx, w.repo.ID, ci.UmbrellaPost)
	if err != nil {
		return err
	}
	if due := post.Written.Add(w.UmbrellaInterval); w.Now().Before(due) {
		return w.wake(ctx, w.umbrellaSubject(), due)
	}
	if adopted := int64(w.config.Umbrella.Issue); adopted != 0 && (adopted != post.GitHubID || post.State != ci.PostWritten) {
		post = ci.Post{Key: post.Key, State: ci.PostWritten, GitHubID: adopted}
	}
	if _, err := w.signatures(ctx); err != nil {
		return err
	}
	content, err := report.Build(ctx, w.Store, w.repo.Repo, report.Range{Latest: report.Window}, w.Now())
	if err != nil || (post.GitHubID == 0 && len(content.Rows) == 0) {
		return err
	}
	body, _ := render.IssueBody("", content)
	if post.State == ci.PostWritten && post.Digest == digest(body) {
		return nil
	}
	err = w.writeUmbrella(ctx, &post, content, body)
	if final(err) {
		w.Log.WarnContext(ctx, "the umbrella issue could not be written", "repository", w.repo.FullName(), "issue", post.GitHubID, "error", err)
		return w.savePost(ctx, &post, post.State, digest(body))
	}
	if err == nil && post.State == ci.PostDoubtful {
		return w.wake(ctx, w.umbrellaSubject(), w.Now().Add(twinPatience))
	}
	return err
}

func (w *worker) writeUmbrella(ctx context.Context, post *ci.Post, content stats.Report, body string) error {
	if post.State != ci.PostWritten {
		// Only after a call that may have arrived is the list indispensable.
		if err := w.findUmbrella(ctx, post); err != nil && (post.State != "" || !final(err)) {
			return err
		}
	}
	if post.GitHubID != 0 {
		err := w.editUmbrella(ctx, post, content, digest(body))
		if !missing(err) || w.config.Umbrella.Issue != 0 {
			return err
		}
		// It was deleted, unless our own list of issues still has it.
		gone := post.GitHubID
		post.GitHubID = 0
		if listErr := w.findUmbrella(ctx, post); listErr != nil || post.GitHubID == gone {
			post.GitHubID = gone
			return errors.Join(listErr, err)
		}
		if post.GitHubID != 0 {
			return w.editUmbrella(ctx, post, content, digest(body))
		}
		post.GitHubID = gone // issues may only be turned off, so keep it until there is another
	}
	if due := nextCreate(*post); w.Now().Before(due) {
		return w.wake(ctx, w.umbrellaSubject(), due)
	}
	return w.create(ctx, post, digest(body), func() (int64, error) {
		number, err := w.Forge.CreateIssue(ctx, w.repo.Repo, umbrellaTitle, body)
		return int64(number), err
	})
}

// findUmbrella looks among our own issues, and closes a twin that a lost answer left.
func (w *worker) findUmbrella(ctx context.Context, post *ci.Post) error {
	issues, err := w.Forge.OurIssues(ctx, w.repo.Repo)
	if err != nil {
		return err
	}
	issues = slices.DeleteFunc(issues, func(issue ci.Issue) bool { return !strings.Contains(issue.Body, render.UmbrellaStart) })
	if len(issues) == 0 {
		return nil
	}
	if post.State != ci.PostDoubtful {
		post.GitHubID = int64(issues[max(slices.IndexFunc(issues, func(issue ci.Issue) bool { return issue.Open }), 0)].Number)
	}
	for _, twin := range issues {
		if twin.Open && int64(twin.Number) != post.GitHubID && post.State != "" {
			if err := w.Forge.SetIssueOpen(ctx, w.repo.Repo, twin.Number, false); err != nil {
				return err
			}
		}
	}
	return nil
}

// editUmbrella replaces our part of the issue. One that a person has closed is left alone.
func (w *worker) editUmbrella(ctx context.Context, post *ci.Post, content stats.Report, contentDigest string) error {
	issue, err := w.Forge.Issue(ctx, w.repo.Repo, int(post.GitHubID))
	if err != nil {
		return err
	}
	body, fits := render.IssueBody(issue.Body, content)
	switch {
	case issue.IsPull:
		return &ci.Refusal{Reason: "umbrella.issue names a pull request."}
	case !fits:
		return &ci.Refusal{Reason: "The issue's own text leaves no room."}
	case issue.Open && body != issue.Body:
		if err := w.Forge.EditIssue(ctx, w.repo.Repo, issue.Number, body); err != nil {
			return err
		}
	}
	return w.savePost(ctx, post, ci.PostWritten, contentDigest)
}
