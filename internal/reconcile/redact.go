package reconcile

import (
	"slices"
	"strings"

	"github.com/mulligan-ci/mulligan/classifier"
	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/command"
)

const maxSummary = 32 << 10

// Redacted returns a check or a status as it may be stored.
func Redacted(report ci.Report) ci.Report {
	report.Name, report.Link = classifier.Redact(report.Name), classifier.Redact(report.Link)
	summary := classifier.Redact(report.Summary)
	report.Summary = strings.ToValidUTF8(summary[:min(len(summary), maxSummary)], "")
	return report
}

// Commands returns a comment's commands as they may be stored. A bot gives
// none, and nor does an edit: anyone with write access can edit another's words.
func Commands(comment ci.Comment) []ci.Command {
	if comment.Bot || comment.Edited {
		return nil
	}
	commands := command.Parse(comment.Body)
	for i := range commands {
		commands[i].Text = classifier.Redact(commands[i].Text)
	}
	return commands
}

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
