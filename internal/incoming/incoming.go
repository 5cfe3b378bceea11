// Package incoming makes what people and services post fit to be stored,
// whether a webhook brings it or the sweep finds it.
package incoming

import (
	"strings"

	"github.com/mulligan-ci/mulligan/classifier"
	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/command"
)

const maxSummary = 32 << 10

// Report returns a check or a status as it may be stored.
func Report(report ci.Report) ci.Report {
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
