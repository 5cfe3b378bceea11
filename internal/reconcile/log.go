package reconcile

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/mulligan-ci/mulligan/classifier"
	"github.com/mulligan-ci/mulligan/internal/ci"
)

// logReader reads the jobs of one run.
type logReader struct {
	*worker
	provider   ci.Provider
	run        ci.Run
	classifier *classifier.Classifier
	patterns   []classifier.Signature
}

func (w *worker) logReader(ctx context.Context, o *observation) (logReader, error) {
	built, patterns, err := w.classifier(ctx)
	return logReader{w, o.provider, o.Run, built, patterns}, err
}

// read completes a reading that has its time and rules. A log that can't be
// had is no error: the reading says so.
func (r logReader) read(ctx context.Context, job ci.Job, reading ci.Reading) (ci.Reading, error) {
	reading.Verdict = ci.Unknown
	findings, err := r.inspect(ctx, job)
	if err != nil {
		reading.Log, err = r.stateAfter(ctx, job, reading, err)
		// On GitHub, the log of a job that failed by itself tells enough without its annotations.
		if _, onGitHub := r.provider.(ci.Catalog); !onGitHub || job.Result != ci.Failed || reading.Log != ci.LogUnreadable {
			return reading, err
		}
		findings = ci.Findings{Dimensions: ci.Dimensions{}}
	}
	reading.Stop, reading.StoppedBy, reading.Dimensions = findings.Stop, findings.StoppedBy, findings.Dimensions
	facts := classifier.Job{Name: job.Name, FailedStep: job.FailedStep, Notes: findings.Notes, Now: r.Now()}
	for _, test := range findings.Tests {
		facts.Tests = append(facts.Tests, classifier.Failure{Test: test.Name, Text: test.Error})
	}

	reading.Log = ci.LogNotNeeded
	if !findings.NoLog && (findings.Stop == "" || findings.Stop == ci.StoppedByTimeout) {
		result, whole, err := r.classify(ctx, job, facts)
		switch {
		case err != nil:
			if reading.Log, err = r.stateAfter(ctx, job, reading, err); err != nil {
				return reading, err
			}
		case whole:
			reading.Log = ci.LogRead
			return r.filled(reading, job, facts, result), nil
		default:
			// What was not read may hold a failure that nothing excuses.
			if reading.Log = ci.LogTooLarge; result.Verdict != classifier.Real {
				return reading, nil
			}
			return r.filled(reading, job, facts, result), nil
		}
	}

	result, err := r.classifier.Classify(nil, facts)
	if err != nil {
		return reading, err
	}
	if reading.Log != ci.LogNotNeeded && ci.Verdict(result.Verdict).Transient() {
		// Only the machine's own failure is sure to be the whole story without the log.
		if !slices.ContainsFunc(r.patterns, func(s classifier.Signature) bool { return s.ID == result.Signature && s.Machine }) {
			return reading, nil
		}
		reading.Log = ci.LogNotNeeded
	}
	return r.filled(reading, job, facts, result), nil
}

// inspect gives the job's variables the names that the configuration has for them.
func (r logReader) inspect(ctx context.Context, job ci.Job) (ci.Findings, error) {
	variables := slices.Sorted(maps.Values(r.config.EnvDimensions))
	findings, err := r.provider.Inspect(ctx, r.repo.Repo, r.run, job, variables)
	found := redactedDimensions(findings.Dimensions)
	findings.Dimensions = maps.Clone(found)
	maps.DeleteFunc(findings.Dimensions, func(name, _ string) bool { return slices.Contains(variables, name) })
	for name, variable := range r.config.EnvDimensions {
		if value, set := found[variable]; set {
			findings.Dimensions[name] = value
		}
	}
	return findings, err
}

func (r logReader) classify(ctx context.Context, job ci.Job, facts classifier.Job) (result classifier.Result, whole bool, err error) {
	log, err := r.provider.OpenLog(ctx, r.repo.Repo, r.run, job)
	if err != nil {
		return result, false, err
	}
	defer func() { _ = log.Close() }()
	capped := &io.LimitedReader{R: log, N: ci.MaxLog + 1}
	result, err = r.classifier.Classify(capped, facts)
	return result, capped.N > 0, err
}

// stateAfter says what an error means for a reading, unless it must end the work.
func (r logReader) stateAfter(ctx context.Context, job ci.Job, reading ci.Reading, err error) (ci.LogState, error) {
	waited, live := r.Now().Sub(reading.At), r.source == ci.Live
	switch {
	case ctx.Err() != nil, postponed(err), !live && !final(err) && !r.lastTry:
		return "", err
	case errors.Is(err, ci.ErrGone):
		return ci.LogExpired, nil
	case errors.Is(err, ci.ErrNotFound) && live && waited < logPatience:
		return ci.LogAwaited, nil
	case errors.Is(err, ci.ErrNotFound):
		return ci.LogMissing, nil
	}
	r.Log.WarnContext(ctx, "a log could not be read", "job", job.Name, "error", err)
	if live && !refused(err) && waited < unreadableGrace {
		return ci.LogAwaited, nil
	}
	return ci.LogUnreadable, nil
}

func (r logReader) filled(reading ci.Reading, job ci.Job, facts classifier.Job, result classifier.Result) ci.Reading {
	reading.Verdict, reading.Reason = ci.Verdict(result.Verdict), result.Reason
	reading.Omitted, reading.OwnWork, reading.Reproducer = result.Omitted, result.OwnWork, result.Reproducer
	maps.Copy(reading.Dimensions, result.Dimensions)
	for _, f := range result.Failures {
		reading.Failures = append(reading.Failures, ci.Failure{
			Test: f.Test, Text: f.Text, Fingerprint: f.Fingerprint, Verdict: ci.Verdict(f.Verdict), Signature: f.Signature,
		})
	}
	r.weighNotes(&reading, job, facts.Notes, result)
	if result.Cause != nil && result.Cause.Number > 0 {
		reading.Line, reading.LineURL = result.Cause.Number, r.provider.LineURL(job, result.Cause.Number, result.Cause.InStep)
	}
	if result.Excerpt != nil {
		reading.Excerpt = result.Excerpt.Text
	}
	return reading
}
