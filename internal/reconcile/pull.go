package reconcile

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/store"
)

const maxHints = 5

// findPull places a run: on the default branch, or in a pull request. Only a
// run that has failed is worth a call to GitHub, and fresh asks for one.
func (w *worker) findPull(ctx context.Context, o *observation, fresh bool) (err error) {
	ofBranch := o.Trigger != ci.PullRequest && o.Trigger != ci.MergeQueue && o.Trigger != ci.Tag
	o.OnDefault = ofBranch && !o.Fork && o.Branch != "" && o.Branch == w.repo.DefaultBranch
	if o.OnDefault || o.Trigger == ci.Tag || o.Trigger == ci.Schedule {
		return nil
	}
	o.Pull = cmp.Or(o.Pull, o.was.Pull)
	if o.Pull == 0 && o.Trigger == ci.MergeQueue && len(o.Pulls) > 0 {
		o.Pull = o.Pulls[0]
	}
	if o.Pull == 0 {
		if o.Pull, err = w.searchPull(ctx, o, fresh); err != nil || o.Pull == 0 {
			return err
		}
	}

	seen, found, err := w.Store.Pull(ctx, w.repo.ID, o.Pull)
	if err != nil {
		return err
	}
	if !fresh && (!found || !seen.Open || seen.Commit != o.Commit) && o.Trigger != ci.MergeQueue && w.source == ci.Live {
		// Either the run is stale or we are; a comment would show the difference.
		post, err := w.Store.Post(ctx, w.repo.ID, ci.CommentPost(o.Pull))
		if err != nil {
			return err
		}
		fresh = post.State != "" || o.hasRedJob()
	}
	if fresh && (w.source == ci.Live || !found) {
		seen.Pull, err = w.readPull(ctx, o.Pull)
		if found = err == nil; !found && !missing(err) {
			return err
		}
	}
	if o.pull = nil; found {
		o.pull, o.Fork = &seen.Pull, o.Fork || (seen.Fork && o.Trigger != ci.MergeQueue)
	}
	return nil
}

func (w *worker) searchPull(ctx context.Context, o *observation, fresh bool) (int, error) {
	known, err := w.Store.PullsLike(ctx, w.repo.ID, o.Commit, o.Branch)
	if err != nil {
		return 0, err
	}
	best := w.bestPull(o, known)
	if best.Commit == o.Commit {
		return best.Number, nil
	}
	if !fresh {
		if best.Number == 0 && o.Trigger == ci.PullRequest && len(o.Pulls) == 1 {
			return o.Pulls[0], nil
		}
		return best.Number, nil
	}

	var candidates []ci.Pull
	for _, number := range o.Pulls[:min(len(o.Pulls), maxHints)] {
		if pull, err := w.readPull(ctx, number); err == nil {
			candidates = append(candidates, pull)
		} else if !missing(err) {
			return 0, err
		}
	}
	owner := o.HeadOwner
	if owner == "" && !o.Fork {
		owner = w.repo.Owner
	}
	if w.bestPull(o, candidates).Number == 0 && owner != "" && o.Branch != "" {
		if candidates, err = w.Forge.PullsFrom(ctx, w.repo.Repo, owner, o.Branch, o.Commit); err != nil && !missing(err) {
			return 0, err
		}
	}
	if w.bestPull(o, candidates).Number == 0 && (o.HeadOwner == "" || o.Branch == "") {
		if candidates, err = w.Forge.PullsFrom(ctx, w.repo.Repo, "", "", o.Commit); err != nil && !missing(err) {
			return 0, err
		}
	}
	if best = w.bestPull(o, candidates); best.Number == 0 {
		return 0, nil
	}
	return best.Number, w.notePull(ctx, best)
}

// bestPull picks the run's own pull request, or none. One that has the run's
// commit goes before one that has moved on, and an open one before a closed.
func (w *worker) bestPull(o *observation, candidates []ci.Pull) ci.Pull {
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(pull ci.Pull) bool {
		// A branch outlives its pull request, and its pushes are then its own.
		return !cameFrom(o.Run, pull, o.provider) || (!pull.Open && o.Trigger != ci.PullRequest)
	})
	if len(candidates) == 0 {
		return ci.Pull{}
	}
	rank := func(pull ci.Pull) (rank int) {
		if pull.Commit == o.Commit {
			rank += 2
		}
		if pull.Open {
			rank++
		}
		return rank
	}
	return slices.MaxFunc(candidates, func(a, b ci.Pull) int { return cmp.Or(rank(a)-rank(b), a.Number-b.Number) })
}

// cameFrom reports whether a run is of a pull request's head repository and
// branch. Other services have their own names for those, so there the commit will do.
func cameFrom(run ci.Run, pull ci.Pull, provider ci.Provider) bool {
	if _, exact := provider.(ci.Catalog); !exact || run.Branch == "" {
		hinted := slices.Contains(run.Pulls, pull.Number)
		if pull.Commit == run.Commit && (hinted || len(run.Pulls) == 0) || (hinted && !exact) {
			return true
		}
	}
	sameOwner := run.Fork == pull.Fork
	if run.HeadOwner != "" && pull.HeadOwner != "" {
		sameOwner = strings.EqualFold(run.HeadOwner, pull.HeadOwner)
	} else if run.Fork {
		sameOwner = pull.Commit == run.Commit // many forks have a branch of that name
	}
	return sameOwner && pull.Branch == run.Branch
}

// readPull reads a pull request from GitHub, and stores it.
func (w *worker) readPull(ctx context.Context, number int) (ci.Pull, error) {
	if pull, read := w.pullsRead[number]; read {
		return pull, nil
	}
	pull, err := w.Forge.Pull(ctx, w.repo.Repo, number)
	if err != nil {
		return pull, err
	}
	return pull, w.notePull(ctx, pull)
}

func (w *worker) notePull(ctx context.Context, pull ci.Pull) error {
	w.pullsRead[pull.Number] = pull
	was, _, err := w.Store.Pull(ctx, w.repo.ID, pull.Number)
	if err != nil || (was.Pull == pull && !was.Seen.IsZero()) {
		return err
	}
	return w.Store.Write(ctx, func(tx store.Tx) error {
		if was.Commit != "" && was.Commit != pull.Commit && w.source == ci.Live {
			if err := tx.Wake(ctx, w.issueSubject(ci.KindComment, pull.Number), w.Now()); err != nil {
				return err
			}
		}
		return tx.SavePull(ctx, w.repo.ID, store.SeenPull{Pull: pull, Seen: w.Now()})
	})
}
