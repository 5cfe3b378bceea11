package cause

import (
	"strings"

	"github.com/mulligan-ci/mulligan/classifier/internal/known"
	"github.com/mulligan-ci/mulligan/classifier/internal/match"
	"github.com/mulligan-ci/mulligan/classifier/internal/wording"
)

// isRefusal recognises an answer that the server would give again.
var isRefusal = match.Lazily(strings.Join([]string{
	`\b(?:40[0134]|410)\W{1,4}(?:Client Error|Not Found|Unauthorized|Forbidden|Gone|Bad Request)|(?:Not Found|Unauthorized|Forbidden)\W{1,4}40[134]\b`,
	`(?:error:?|ERROR|[Ss]tatus(?: code)?:?|HTTP(?:/[\d.]+)?|code:?|got|response:?) \(?(?:40[134]|410)\b|\bE40[134]\b|_40[134]\b`,
	`manifest unknown|manifest for \S+ not found|no matching manifest|access denied|denied: |unauthorized: |invalid reference format`,
	`[Aa]uthentication (?:failed|required)|Bad credentials|Permission denied \(publickey|could not read Username|Host key verification failed|not accessible by integration`,
	`[Rr]epository (?:'\S+' )?not found|not our ref|couldn't find remote ref|unknown revision|unable to find version|does not exist on the server|Remote branch \S+ not found`,
	`from versions: \d|No matching version|Couldn't find any versions|failed to select a version|no matching package|Could not find artifact|Could not find gem|No solution found|ResolutionImpossible|\bERESOLVE\b`,
	`[Cc]hecksum (?:mismatch|was \w+ but)|checksums? did NOT match|DO NOT MATCH THE HASHES|\bEINTEGRITY\b|[Ii]ntegrity check failed`,
	`certificate (?:has expired|verify failed|signed by unknown|is not valid)|SSL certificate problem|PKIX path`,
	`over its data quota|exceeded its LFS budget|storage quota has been hit|exceeds .*file size limit|pre-receive hook declined|\b413\b.*(?i:too large|returned error: 413)|HTTP 413`,
	`alert (?:handshake failure|protocol version|bad certificate)|is forbidden: |is invalid: |\((?:ExpiredToken|AccessDenied|InvalidAccessKeyId)\)|Blocked mirror|resolve host: (?:\$|\.|\{)`,
	`code = NotFound|InvalidImageName|executable file not found|exec format error|denied the request|insufficient_quota|[Tt]unnel (?:connection )?failed\W+(?:response )?40[37]`,
	`> Could not find [\w.-]+:[\w.-]+:|^\W*\[40[134]\] https?://|can no longer be found|has been (?:yanked|unpublished)`,
	`NO_PUBKEY|! \[rejected\] |No valid credential|Unable to locate credentials|no EC2 IMDS role found|default credentials were not found|Too many authentication failures|nodes are available: \d+ node\(s\) didn't match Pod's node affinity/selector\.`,
}, "|"))

// isOwnLimit recognises a job that outgrew what it had asked for, which it would again.
var isOwnLimit = match.Lazily(`usage exceeds the total limit|exceeded its local ephemeral storage limit|Usage of EmptyDir volume|OOMKilled|/dev/shm|</torch_|^mkfs\.|(?i:shared memory|inotify|file watchers)`)

// isDiffHeading recognises the start of a diff, which is often all that a check of formatting prints.
func isDiffHeading(text string) bool {
	return strings.HasPrefix(text, "diff --git ") || strings.HasPrefix(text, "diff -u ") || strings.HasPrefix(text, "--- a/")
}

// isThrottled recognises the rate limits that servers word as refusals.
var isThrottled = match.Lazily(`(?i)rate.?limit(?:\b|ed|exceeded|_)|toomanyrequests|exceeded quota: `)

// isQuoted reports whether a line only shows text: source code, a diff, a search's result or a commit's subject.
func (v *view) isQuoted(at int) bool {
	text := v.text(at)
	if wording.IsShown(text) || isListing(text) {
		return true
	}
	if text == "" || strings.IndexByte("+- <>", text[0]) < 0 {
		return false
	}
	for i := at - 1; i >= max(at-200, 0); i-- {
		switch above := v.text(i); {
		case i == at-1 && text[0] == '+' && hasPosition(above):
			return true
		case !mayBeOfDiff(above):
			return strings.HasPrefix(above, "@@ ") || strings.HasPrefix(above, "Diff in ") || strings.HasPrefix(above, "Date:   ") || isPlainHunk(above)
		}
	}
	return false
}

func mayBeOfDiff(text string) bool {
	return text == "" || text[0] == ' ' || text[0] == '+' || text[0] == '-' || text[0] == '<' || text[0] == '>' || text[0] == '\\'
}

// isPlainHunk recognises the "3c3" of a diff without context.
var isPlainHunk = match.Lazily(`^\d+(?:,\d+)?[acd]\d+(?:,\d+)?$`)

var isListing = match.Lazily(`^[0-9a-f]{7,40} \S|^HEAD is now at |^│ +\d+: +\S+ += |^\W*(?:(?:PR |Pull request )?[Tt]itle|Subject|Commit(?: message)?|input): |^[\w./-]+\.(?:md|rst|txt|ya?ml|json|sh|go|py|[jt]sx?|rs|java):\d+:(?:\s{2,}|\t|[^\s\d])|^\s*(?://|#|\*) .*[a-z]{3} [a-z]{2}.*["']|^\s*(?:echo|print|printf|return|assert|if|case)\b.*["']`)

const (
	// position begins a line with a place in a file, as a checker's finding does.
	position = `^[\w./-]+\.\w+[:(]\d+`
	// sourcePath is a file's bare name, which is all that gofmt -l and its like print.
	sourcePath = `^[\w./-]+\.(?:go|[jt]sx?|py|rs|tf|s?css|vue)$`
	// errorChain is "program: doing this: what went wrong".
	errorChain = `^[\w./-]+: [^:]+: .*[a-z] [a-z]+$|^[a-z][\w-]+: [A-Z][a-z]+ .*[a-z]\.$`
)

var (
	hasPosition = match.Lazily(position)
	// isQuietComplaint recognises the complaints that may have no alarming word.
	isQuietComplaint = match.Lazily(position + "|" + sourcePath + "|" + errorChain)
)

var (
	// namesText recognises a complaint about a piece of text.
	namesText = match.Lazily(`\b(?:for|key|string|option|value|word|text|literal|field|property|term) ["'` + "`]")
	// isLintFinding recognises a checker's complaint about a line and column.
	isLintFinding = match.Lazily(`^[\w./-]+\.\w+:\d+:\d+:? +(?:error|warning) `)
)

// onlyMentions reports whether a line has a fault's words for its subject, and is no report of that fault.
func onlyMentions(text string, rule *known.Rule) bool {
	return isLintFinding(text) || (hasPosition(text) || namesText(text) && !strings.Contains(text, "://") || isRemark(text) || rule.Machine && isDumpedValue(text)) && isInQuotes(text, rule)
}

// isDumpedValue reports whether a line lies deep within a listing of data, and speaks of no failure outside its quotation marks.
func isDumpedValue(text string) bool {
	const depth = 8
	outside, _ := wording.SplitQuotes(text)
	return wording.Indent(text) >= depth && !passesOn(outside) && !strings.Contains(strings.ToLower(outside), "message")
}

// isRemark reports whether the words around a quotation make a sentence of their own, about neither a failure nor a transfer.
func isRemark(text string) bool {
	const fewestWords = 4
	text, _ = wording.SplitQuotes(text)
	return len(strings.Fields(text)) >= fewestWords && !strings.ContainsAny(text, "{=") && !passesOn(text) && !wording.Of(text).Any(loud|wording.Transfer)
}

var passesOn = match.Lazily(`(?i)err|fail|exception|unable|could|cannot|can't|status|reason|cause|said|says|return|broken|panic`)
