package reconcile

import (
	"slices"

	"github.com/mulligan-ci/mulligan/classifier"
	"github.com/mulligan-ci/mulligan/internal/ci"
)

// redactedRun cleans the names in a run, which a matrix value may end up in.
func redactedRun(run ci.Run) ci.Run {
	run.Workflow = classifier.Redact(run.Workflow)
	run.Attempts, run.Jobs = slices.Clone(run.Attempts), slices.Clone(run.Jobs)
	for i := range run.Attempts {
		run.Attempts[i].URL = classifier.Redact(run.Attempts[i].URL)
	}
	for i := range run.Jobs {
		job := &run.Jobs[i]
		job.Name, job.URL, job.Runner = classifier.Redact(job.Name), classifier.Redact(job.URL), classifier.Redact(job.Runner)
		job.Dimensions = redactedDimensions(job.Dimensions)
	}
	return run
}

func redactedDimensions(dimensions ci.Dimensions) ci.Dimensions {
	clean := make(ci.Dimensions, len(dimensions))
	for name, value := range dimensions {
		clean[name] = classifier.Redact(value)
	}
	return clean
}
