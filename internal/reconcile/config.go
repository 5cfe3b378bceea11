package reconcile

import (
	"context"
	"errors"
	"time"

	"github.com/mulligan-ci/mulligan/classifier"
	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/config"
	"github.com/mulligan-ci/mulligan/internal/store"
)

// configLife is how old a configuration may be where it only affects what is
// recorded. A new failure, a command and a re-run always read it afresh.
const configLife = 10 * time.Minute

// parsed returns a stored configuration. Should a later release refuse one
// that was good, nothing is written until it has been read again.
func (r *Reconciler) parsed(text string) config.Config {
	if cached, found := r.configs.Get(text); found {
		return cached
	}
	parsed, err := config.Parse([]byte(text))
	if err != nil {
		parsed = config.Default()
		parsed.Observe = true
	}
	r.configs.Add(text, parsed)
	return parsed
}

func (w *worker) readConfigIfOld(ctx context.Context) error {
	if w.Now().Sub(w.repo.Config.ReadAt) < configLife {
		return nil
	}
	return w.readConfig(ctx)
}

// readConfig puts the present configuration in force, unless it is broken.
func (w *worker) readConfig(ctx context.Context) error {
	if w.configRead {
		return nil
	}
	began := w.Now()
	file, problem := w.Forge.Config(ctx, w.repo.Repo)
	if problem != nil && !refused(problem) {
		return problem
	}
	text := config.Normalize(file.Text)
	var parsed config.Config
	known := w.repo.Config.Good && w.repo.Config.Text == text
	if problem == nil && !known {
		parsed, problem = config.Parse(file.Text)
	}
	state := ci.ConfigState{Good: problem == nil, Text: text, Source: file.Source, ReadAt: began}
	if problem != nil {
		state.Error = classifier.Redact(problem.Error())
		if refusal := new(ci.Refusal); errors.As(problem, &refusal) {
			state.Error = "It can't be read: " + refusal.Reason
		}
	}
	w.configRead = true
	was := w.repo.Config
	if (known || !state.Good) && state.Error == was.Error && state.Source == was.Source && began.Sub(was.ReadAt) < configLife/2 {
		return nil
	}
	err := w.Store.Write(ctx, func(tx store.Tx) error { return w.saveConfig(ctx, tx, state, parsed, !known) })
	w.config = w.parsed(w.repo.Config.Text)
	return err
}

func (w *worker) saveConfig(ctx context.Context, tx store.Tx, state ci.ConfigState, parsed config.Config, isNew bool) (err error) {
	was := w.repo.Config
	if w.repo, err = tx.LockRepo(ctx, w.repo.ID); err != nil {
		return err
	}
	// Another worker has stored a reading that began after ours.
	if at := w.repo.Config.ReadAt; !at.Equal(was.ReadAt) && at.After(state.ReadAt) {
		return nil
	}
	if state.Good && isNew {
		if err := tx.ReplacePatterns(ctx, w.repo.ID, parsed.Signatures, parsed.Disable); err != nil {
			return err
		}
	}
	if err := tx.SaveConfig(ctx, w.repo.ID, state); err != nil {
		return err
	}
	if state.Error != "" && state.Error != was.Error {
		w.Log.WarnContext(ctx, "the configuration is broken", "repository", w.repo.FullName(), "problem", state.Error)
	}
	w.repo, _, err = tx.Repo(ctx, w.repo.ID)
	return err
}

// rules identifies the part of the configuration that a log is read with.
func (w *worker) rules() string {
	return digest(struct {
		Signatures []classifier.Signature
		Disable    []string
		Reading    classifier.Options
		Variables  map[string]string
	}{w.config.Signatures, w.config.Disable, w.config.Reading, w.config.EnvDimensions})
}

// classifier returns one that knows the repository's rows of signatures.
func (w *worker) classifier(ctx context.Context) (*classifier.Classifier, []classifier.Signature, error) {
	signatures, err := w.Store.Patterns(ctx, w.repo.ID)
	if err != nil {
		return nil, nil, err
	}
	key := digest(signatures) + digest(w.config.Reading)
	built, found := w.classifiers.Get(key)
	if !found {
		if built, err = classifier.New(signatures, w.config.Reading); err != nil {
			return nil, nil, err
		}
		w.classifiers.Add(key, built)
	}
	return built, signatures, nil
}
