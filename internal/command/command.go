// Package command finds the commands in a comment.
package command

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

const (
	maxCommands = 10
	maxSoak     = 50
	maxText     = 500 // characters
)

var verdicts = map[string]ci.Verdict{
	"flaky": ci.Flaky, "infra": ci.Infrastructure, "infrastructure": ci.Infrastructure, "real": ci.Real,
}

// Parse returns a comment's commands in order, each once. Past the tenth, one
// ci.Invalid stands for the rest.
func Parse(body string) []ci.Command {
	body = normalize(body)
	if lower := strings.ToLower(body); !strings.Contains(lower, "/retry") && !strings.Contains(lower, "/mulligan") {
		return nil
	}
	var commands []ci.Command
	for _, line := range ownLines(body) {
		command, ok := parseLine(line)
		if !ok || slices.ContainsFunc(commands, func(c ci.Command) bool { return same(c, command) }) {
			continue
		}
		if len(commands) == maxCommands {
			return append(commands, invalid(fmt.Sprintf("Only the first %d commands of a comment are read.", maxCommands)))
		}
		commands = append(commands, command)
	}
	return commands
}

// normalize gives every line end and space its plain form, and drops the
// invisible characters that come with pasted text.
func normalize(body string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r == '\uFEFF', r == '\u200B', r == '\u2060', unicode.Is(unicode.Bidi_Control, r):
			return -1
		case unicode.Is(unicode.Zs, r):
			return ' '
		}
		return r
	}, strings.ReplaceAll(body, "\r\n", "\n"))
}

func same(a, b ci.Command) bool {
	a.Text, b.Text = strings.ToLower(a.Text), strings.ToLower(b.Text)
	return a == b
}

func parseLine(line string) (ci.Command, bool) {
	var command ci.Command
	switch name, rest := firstWord(line); name {
	case "/retry":
		command = ci.Command{Verb: ci.Retry, Text: unwrap(rest)}
	case "/mulligan":
		command = parseVerb(firstWord(rest))
	default:
		return command, false
	}
	if len([]rune(command.Text)) > maxText {
		return invalid(fmt.Sprintf("A job's name or a note can be at most %d characters long.", maxText)), true
	}
	return command, true
}

func parseVerb(verb, rest string) ci.Command {
	if verdict, ok := verdicts[verb]; ok {
		return parseTeach(verb, verdict, rest)
	}
	switch verb := ci.Verb(verb); verb {
	case "", ci.Help:
		return ci.Command{Verb: ci.Help}
	case ci.Pause, ci.Resume:
		// "pause until Monday" would promise what we don't do.
		if rest != "" {
			return invalid(fmt.Sprintf("`/mulligan %s` takes nothing after it.", verb))
		}
		return ci.Command{Verb: verb}
	case ci.Fixed:
		return parseFixed(rest)
	case ci.Soak:
		count, err := strconv.Atoi(rest)
		if err != nil || count < 1 || count > maxSoak {
			return invalid(fmt.Sprintf("`/mulligan soak N` needs a number from 1 to %d.", maxSoak))
		}
		return ci.Command{Verb: ci.Soak, Count: count}
	case ci.Note:
		if rest == "" {
			return invalid("`/mulligan note TEXT` needs its text, on the same line.")
		}
		return ci.Command{Verb: ci.Note, Text: rest}
	case ci.Retry:
		return invalid("To re-run failed jobs, write `/retry` or `/retry JOB`.")
	}
	return invalid("That is not a command; `/mulligan help` lists them.")
}

func parseTeach(verb string, verdict ci.Verdict, rest string) ci.Command {
	parts := regexp.MustCompile(`^(.*?)(?:(?:^| )#(\d+))?$`).FindStringSubmatch(rest)
	job := unwrap(parts[1])
	issue, err := strconv.ParseInt(parts[2], 10, 32)
	if job == "" || parts[2] != "" && (err != nil || issue == 0) {
		return invalid(fmt.Sprintf("`/mulligan %s JOB [#ISSUE]` needs a failed job's name, and may end with an issue's number.", verb))
	}
	return ci.Command{Verb: ci.Teach, Verdict: verdict, Text: job, Issue: int(issue)}
}

func parseFixed(rest string) ci.Command {
	signature, commit, _ := strings.Cut(rest, " ")
	signature, commit = unwrap(signature), strings.ToLower(unwrap(commit))
	// GitHub shows a commit's address as its id, so people paste that.
	if _, id, ok := strings.Cut(commit, "/commit/"); ok {
		commit = id
	}
	if signature == "" || commit != "" && !isCommit(commit) {
		return invalid("`/mulligan fixed SIGNATURE [COMMIT]` needs a signature's id, and may end with a commit's hash of 7 digits or more.")
	}
	return ci.Command{Verb: ci.Fixed, Text: signature, Commit: commit}
}

func isCommit(id string) bool {
	return len(id) >= 7 && len(id) <= 64 && strings.Trim(id, "0123456789abcdef") == ""
}

func invalid(sentence string) ci.Command { return ci.Command{Verb: ci.Invalid, Text: sentence} }

// firstWord returns the first word in lower case, and the rest with single spaces.
func firstWord(line string) (word, rest string) {
	word, rest, _ = strings.Cut(strings.Join(strings.Fields(line), " "), " ")
	return strings.ToLower(word), rest
}

// unwrap takes a name out of its quotes or backticks.
func unwrap(name string) string {
	for _, pair := range [][2]string{{"``", "``"}, {"`", "`"}, {`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}} {
		inner, opened := strings.CutPrefix(name, pair[0])
		inner, closed := strings.CutSuffix(inner, pair[1])
		if opened && closed && strings.TrimSpace(inner) != "" && !strings.Contains(inner, pair[1]) {
			return strings.TrimSpace(inner)
		}
	}
	// Markdown shows \* as *, so careful writers type that.
	return strings.NewReplacer(`\*`, "*", `\_`, "_", `\[`, "[", `\]`, "]").Replace(name)
}
