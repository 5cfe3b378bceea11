package main

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/store"
)

// parseRepo reads OWNER/NAME, or a repository's address as a browser or git shows it.
func parseRepo(text string) (owner, name string, err error) {
	shape := regexp.MustCompile(`^(?:\w+://[^/]+/|\w+@[^:/]+:|[\w-]+(?:\.[\w-]+)+/)?([\w-]+)/([\w.-]+?)(?:\.git)?/?$`)
	parts := shape.FindStringSubmatch(unquoted(text))
	if parts == nil {
		return "", "", usageError{fmt.Errorf("name a repository as OWNER/NAME, not %q", text)}
	}
	return parts[1], parts[2], nil
}

// withRepo calls work for a repository that the database already holds. It
// creates neither.
func (f *databaseFlag) withRepo(ctx context.Context, text string, work func(*store.Store, ci.RepoState) error) error {
	owner, name, err := parseRepo(text)
	if err != nil {
		return err
	}
	database, err := f.openExisting(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = database.Close() }()
	stored := store.New(database.Writer, database.Reader)
	repo, found, err := stored.RepoByName(ctx, owner+"/"+name)
	if err != nil {
		return err
	}
	if !found {
		return unknownRepo(ctx, stored, owner+"/"+name)
	}
	return work(stored, repo)
}

func unknownRepo(ctx context.Context, stored *store.Store, fullName string) error {
	const shown = 5
	repos, err := stored.Repos(ctx)
	if err != nil {
		return err
	}
	if len(repos) == 0 {
		return fmt.Errorf("the database holds nothing about %s, nor any other repository", fullName)
	}
	var names []string
	for _, repo := range repos[:min(len(repos), shown)] {
		names = append(names, repo.FullName())
	}
	if len(repos) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(repos)-shown))
	}
	return fmt.Errorf("the database holds nothing about %s; it has %s", fullName, strings.Join(names, ", "))
}
