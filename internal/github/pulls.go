package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// Pull reads a pull request.
func (c *Client) Pull(ctx context.Context, repo ci.Repo, number int) (ci.Pull, error) {
	pull, _, err := c.API(repo).PullRequests.Get(ctx, repo.Owner, repo.Name, number)
	if err != nil {
		return ci.Pull{}, err
	}
	if pull.GetHead().GetSHA() == "" {
		return ci.Pull{}, fmt.Errorf("GitHub's answer for pull request %d names no commit", number)
	}
	return PullOf(pull, repo), nil
}

// PullsFrom lists the pull requests, open or closed, from a branch of
// headOwner's. With no branch or no owner, it lists the open ones at commit.
func (c *Client) PullsFrom(ctx context.Context, repo ci.Repo, headOwner, branch, commit string) ([]ci.Pull, error) {
	options := gh.PullRequestListOptions{State: "open"}
	other := func(p ci.Pull) bool { return !p.Open || p.Commit != commit }
	if branch != "" && headOwner != "" {
		options = gh.PullRequestListOptions{State: "all", Head: headOwner + ":" + branch}
		other = func(p ci.Pull) bool {
			return p.Branch != branch || p.HeadOwner != "" && !strings.EqualFold(p.HeadOwner, headOwner)
		}
	}
	all, err := c.listPulls(ctx, repo, options)
	pulls := converted(all, func(p *gh.PullRequest) ci.Pull { return PullOf(p, repo) })
	return slices.DeleteFunc(pulls, other), err
}

// PullsSince lists the open pull requests that changed since a time, from one page.
func (c *Client) PullsSince(ctx context.Context, repo ci.Repo, since time.Time) ([]ci.Pull, error) {
	options := &gh.PullRequestListOptions{State: "open", Sort: "updated", Direction: "desc"}
	page, _, err := c.API(repo).PullRequests.List(ctx, repo.Owner, repo.Name, options)
	page = slices.DeleteFunc(page, func(p *gh.PullRequest) bool { return p.GetUpdatedAt().Before(since) })
	return converted(page, func(p *gh.PullRequest) ci.Pull { return PullOf(p, repo) }), err
}

func (c *Client) listPulls(ctx context.Context, repo ci.Repo, options gh.PullRequestListOptions) ([]*gh.PullRequest, error) {
	return All(func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		options.ListOptions = page
		return c.API(repo).PullRequests.List(ctx, repo.Owner, repo.Name, &options)
	})
}

// PullOf converts a pull request from the API or a webhook.
func PullOf(p *gh.PullRequest, repo ci.Repo) ci.Pull {
	head := p.GetHead()
	labelled, _, found := strings.Cut(head.GetLabel(), ":")
	if !found {
		labelled = ""
	}
	owner := cmp.Or(OwnerOf(head.GetRepo()), head.GetUser().GetLogin(), labelled)
	fork := !strings.EqualFold(owner, repo.Owner) // all there is to go by, once a fork is deleted
	if head.GetRepo() != nil {
		fork = Elsewhere(head.GetRepo(), repo)
	}
	return ci.Pull{
		Number: p.GetNumber(), Author: p.GetUser().GetLogin(), Open: p.GetState() != "closed",
		Commit: head.GetSHA(), Branch: head.GetRef(), BaseBranch: p.GetBase().GetRef(),
		HeadOwner: owner, Fork: fork,
	}
}

// CanWrite reports whether a person may push to the repository.
func (c *Client) CanWrite(ctx context.Context, repo ci.Repo, login string) (bool, error) {
	level, _, err := c.API(repo).Repositories.GetPermissionLevel(ctx, repo.Owner, repo.Name, url.PathEscape(login))
	if errors.Is(err, ci.ErrNotFound) {
		return false, nil
	}
	return slices.Contains([]string{"admin", "maintain", "write"}, level.GetPermission()), err
}
