package github

import (
	"cmp"
	"context"
	"errors"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// Installations lists the App's installations, suspended ones too.
func (c *Client) Installations(ctx context.Context) ([]ci.Installation, error) {
	all, err := c.InstallationDetails(ctx)
	return converted(all, func(i *gh.Installation) ci.Installation {
		return ci.Installation{
			ID: i.GetID(), Account: i.GetAccount().GetLogin(),
			Created: i.GetCreatedAt().Time, Suspended: i.SuspendedAt != nil,
		}
	}), err
}

// InstallationDetails is Installations with all that GitHub says of each.
func (c *Client) InstallationDetails(ctx context.Context) ([]*gh.Installation, error) {
	return All(func(page gh.ListOptions) ([]*gh.Installation, *gh.Response, error) {
		return c.AppAPI().Apps.ListInstallations(ctx, &page)
	})
}

// Repos lists the repositories that an installation covers.
func (c *Client) Repos(ctx context.Context, installation int64) ([]ci.Repo, error) {
	all, err := All(func(page gh.ListOptions) ([]*gh.Repository, *gh.Response, error) {
		list, response, err := c.session(installation).api.Apps.ListRepos(ctx, &page)
		if err != nil || list == nil {
			return nil, response, err
		}
		return list.Repositories, response, nil
	})
	return converted(all, func(r *gh.Repository) ci.Repo { return RepoOf(r, installation) }), err
}

// Repo reads a repository with a person's token.
func (c *Client) Repo(ctx context.Context, owner, name string) (ci.Repo, error) {
	found, _, err := c.API(ci.Repo{}).Repositories.Get(ctx, owner, name)
	if err == nil && found.GetID() == 0 {
		err = errors.New("GitHub's answer names no repository")
	}
	return RepoOf(found, 0), err
}

// DefaultBranch asks for what an abridged payload leaves out.
func (c *Client) DefaultBranch(ctx context.Context, repo ci.Repo) (string, error) {
	found, _, err := c.API(repo).Repositories.Get(ctx, repo.Owner, repo.Name)
	return found.GetDefaultBranch(), err
}

// RepoOf converts a repository from the API or a webhook.
func RepoOf(r *gh.Repository, installation int64) ci.Repo {
	_, name, _ := strings.Cut(r.GetFullName(), "/")
	return ci.Repo{
		GitHubID: r.GetID(), Installation: installation,
		Owner: OwnerOf(r), Name: cmp.Or(r.GetName(), name),
		DefaultBranch: r.GetDefaultBranch(), URL: r.GetHTMLURL(),
		Private: r.GetPrivate(), Archived: r.GetArchived(),
	}
}

// OwnerOf returns the login of a repository's owner, or nothing for nil.
func OwnerOf(r *gh.Repository) string {
	owner, _, _ := strings.Cut(r.GetFullName(), "/")
	return cmp.Or(r.GetOwner().GetLogin(), owner)
}

// Elsewhere reports whether head is another repository than repo.
func Elsewhere(head *gh.Repository, repo ci.Repo) bool {
	if head.GetID() != 0 && repo.GitHubID != 0 {
		return head.GetID() != repo.GitHubID
	}
	return !strings.EqualFold(RepoOf(head, 0).FullName(), repo.FullName())
}
