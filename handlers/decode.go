package handlers

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/github"
	"github.com/mulligan-ci/mulligan/internal/store"
)

// effects is what a delivery changes in the database. It is nil for one of no use.
type effects func(context.Context, store.Delivery) error

// repoEffects is effects on a repository that is stored already.
type repoEffects func(context.Context, store.Delivery, ci.Repo) error

// payload holds the parts of any event that we read.
type payload struct {
	Action       string           `json:"action"`
	Installation *gh.Installation `json:"installation"`
	Repository   eventRepository  `json:"repository"`
	Sender       *gh.User         `json:"sender"`

	CheckRun    *gh.CheckRun     `json:"check_run"`
	WorkflowRun *gh.WorkflowRun  `json:"workflow_run"`
	PullRequest *gh.PullRequest  `json:"pull_request"`
	Issue       *gh.Issue        `json:"issue"`
	Comment     *gh.IssueComment `json:"comment"`

	Repositories []*gh.Repository `json:"repositories"`
	Added        []*gh.Repository `json:"repositories_added"`
	Removed      []*gh.Repository `json:"repositories_removed"`

	// A push event has these at its top.
	Ref     string         `json:"ref"`
	Forced  bool           `json:"forced"`
	Commits []changedFiles `json:"commits"`

	// A status event has these at its top.
	gh.RepoStatus
	SHA      string       `json:"sha"`
	Branches []*gh.Branch `json:"branches"`
}

// eventRepository hides the organization, which a push gives as a bare name.
type eventRepository struct {
	gh.Repository
	Organization json.RawMessage `json:"organization"`
}

var decoders = map[string]func(payload) (effects, error){
	"check_run":                 inRepo(checkRun),
	"workflow_run":              inRepo(workflowRun),
	"push":                      inRepo(push),
	"status":                    inRepo(status),
	"pull_request":              inRepo(pullRequest),
	"issue_comment":             inRepo(issueComment),
	"issues":                    inRepo(issues),
	"repository":                repository,
	"installation":              installation,
	"installation_repositories": installation,
}

func decode(event, contentType string, body []byte) (effects, error) {
	if strings.HasPrefix(contentType, "application/x-www-form-urlencoded") && bytes.HasPrefix(body, []byte("payload=")) {
		form, err := url.ParseQuery(string(body))
		if err != nil {
			return nil, errors.New("the body is not a form")
		}
		body = []byte(form.Get("payload"))
	}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) || !json.Valid(body) {
		return nil, errors.New("the body is not a JSON object")
	}
	if event == "" {
		return nil, errors.New("X-GitHub-Event is missing")
	}
	decoder, wanted := decoders[event]
	if !wanted {
		return nil, nil
	}
	var p payload
	if err := github.Decode(body, &p); err != nil {
		return nil, err
	}
	return decoder(p)
}

func missing(field string) error { return fmt.Errorf("the payload has no %s", field) }

// inRepo makes a decoder of one that needs the event's repository.
func inRepo(decoder func(payload) (repoEffects, error)) func(payload) (effects, error) {
	return func(p payload) (effects, error) {
		apply, err := decoder(p)
		// Without an installation it comes from a plain webhook, and we can't act.
		if err != nil || apply == nil || p.Installation.GetID() == 0 {
			return nil, err
		}
		seen := github.RepoOf(&p.Repository.Repository, p.Installation.GetID())
		if seen.GitHubID == 0 || seen.Owner == "" || seen.Name == "" {
			return nil, missing("repository")
		}
		return func(ctx context.Context, d store.Delivery) error {
			repo, err := d.SaveRepo(ctx, seen)
			if err != nil {
				return err
			}
			return apply(ctx, d, repo.Repo)
		}, nil
	}
}
