package gitlab

import (
	"context"
	"net/http"

	gl "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/provider/remote"
)

// maxDepth is one more level of downstream pipelines than GitLab lets children nest.
const maxDepth = 3

func (s *service) Origin(ctx context.Context, link remote.Link, report ci.Report) (remote.Link, error) {
	at := s.locate(link)
	p, err := s.pipeline(ctx, at)
	if err != nil {
		return remote.Link{}, err
	}
	if err := remote.CheckCommit(report, p.SHA); err != nil {
		return remote.Link{}, err
	}
	if p.Source == "parent_pipeline" && !s.roots.Contains(at.id) {
		if err := s.findRoot(ctx, at, p.SHA); err != nil && !remote.Hidden(err) {
			return remote.Link{}, err
		}
	}
	if root, isChild := s.roots.Get(at.id); isChild {
		at.id = root
	}
	return s.page(at.project, "pipelines", at.id), nil
}

// findRoot searches down from the commit's pipelines: a child posts a status of
// its own, and doesn't name its parent.
func (s *service) findRoot(ctx context.Context, child place, commit string) error {
	var candidates []pipeline
	query := &gl.ListProjectPipelinesOptions{SHA: &commit}
	if _, err := s.call(ctx, http.MethodGet, projectPath(child.project, "pipelines"), query, &candidates); err != nil {
		return err
	}
	for _, p := range candidates {
		if p.ID < child.id && p.SHA == commit && p.Source != "parent_pipeline" && !s.roots.Contains(child.id) {
			if err := s.noteChildren(ctx, p, place{child.project, p.ID}, 1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *service) noteChildren(ctx context.Context, root pipeline, at place, depth int) error {
	bridges, err := s.list(ctx, at, "bridges")
	if err != nil {
		return err
	}
	for _, bridge := range bridges {
		if child := bridge.Downstream; child != nil && isChildOf(root, *child) && depth < maxDepth {
			s.roots.Add(child.ID, root.ID)
			if err := s.noteChildren(ctx, root, place{at.project, child.ID}, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// isChildOf tells a child pipeline from one that was triggered in another project or on another commit.
func isChildOf(parent, downstream pipeline) bool {
	return agree(parent.ProjectID, downstream.ProjectID) && agree(parent.SHA, downstream.SHA)
}

// agree reports whether two values are equal, or one is unknown.
func agree[T comparable](a, b T) bool {
	var unknown T
	return a == b || a == unknown || b == unknown
}
