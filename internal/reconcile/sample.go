package reconcile

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/mulligan-ci/mulligan/classifier"
	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/store"
)

const (
	samplesPerRun  = 10
	samplesPerHour = 100
)

// sample reads the dimensions of some of an ended run's passing jobs. They are
// only a sample, so whatever can't be read now is left out.
func (w *worker) sample(ctx context.Context, o *observation) error {
	if o.Foreign || o.Latest().Result == ci.Running || len(w.config.Reading.Dimensions)+len(w.config.EnvDimensions) == 0 {
		return nil
	}
	passes := slices.DeleteFunc(slices.Clone(o.Jobs), func(job ci.Job) bool {
		return job.Result != ci.Success || job.Attempt != o.Latest().Number
	})
	if len(passes) == 0 || slices.ContainsFunc(passes, func(job ci.Job) bool { return o.was.Sampled[job.Key] }) {
		return nil
	}
	taken, err := w.Store.SampledSince(ctx, w.repo.ID, w.Now().Add(-time.Hour))
	if err != nil {
		return err
	}
	reader, err := w.logReader(ctx, o)
	if err != nil {
		return err
	}
	// By digest, so that over many runs each job has the same chance.
	slices.SortFunc(passes, func(a, b ci.Job) int { return cmp.Compare(digest(o.Key+a.Key), digest(o.Key+b.Key)) })
	for _, job := range passes[:max(min(len(passes), samplesPerRun, samplesPerHour-taken), 0)] {
		dimensions, err := reader.dimensions(ctx, job)
		if err != nil {
			w.Log.DebugContext(ctx, "a passing job was not sampled", "job", job.Name, "error", err)
			continue
		}
		if err := w.Store.Write(ctx, func(tx store.Tx) error { return tx.SaveSample(ctx, w.repo.ID, o.RunID, job, dimensions) }); err != nil {
			return err
		}
	}
	if w.source != ci.Live {
		return nil
	}
	return w.Store.Write(ctx, func(tx store.Tx) error { return w.wakeUmbrella(ctx, tx, false, 0) })
}

func (r logReader) dimensions(ctx context.Context, job ci.Job) (ci.Dimensions, error) {
	findings, err := r.inspect(ctx, job)
	if err != nil || len(r.config.Reading.Dimensions) == 0 {
		return findings.Dimensions, err
	}
	result, _, err := r.classify(ctx, job, classifier.Job{Name: job.Name, Now: r.Now()})
	maps.Copy(findings.Dimensions, result.Dimensions)
	return findings.Dimensions, err
}
