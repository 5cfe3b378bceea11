package cause

import (
	"slices"
	"strings"

	"github.com/mulligan-ci/mulligan/classifier/internal/known"
	"github.com/mulligan-ci/mulligan/classifier/internal/match"
	"github.com/mulligan-ci/mulligan/classifier/internal/steps"
	"github.com/mulligan-ci/mulligan/classifier/internal/tools"
	"github.com/mulligan-ci/mulligan/classifier/internal/wording"
)

var (
	// isStaged recognises a fault that a test brought about on purpose.
	isStaged = match.Lazily(`(?i)mock|side_effect|monkeypatch|\bfake|\bstub|simulat(?:ed|es?\b|ing)|\binject|/dev/full|pytest\.raises|assertRaises`)
	// isAboutFaults recognises a test whose very subject is a machine's failure.
	isAboutFaults = match.Lazily(`(?i)enospc|no.?space|disk|out.?of.?space|quota|evict|pre.?empt|shutdown|\bxid|gpu.?(?:lost|fault|err)|lost|error|fail|full`)
	// setUpWork is the hooks and helpers that prepare a test, whichever runner called them.
	setUpWork = match.LazySet(`beforeAll|before\(:(?:all|suite|context)\)|setUpClass|globalSetup|SetupSuite|BeforeSuite|[Tt]estcontainers|Error response from daemon: |` +
		`(?i:(?:failed to|can't|could not) (?:pull|get docker) image)|toomanyrequests: `)
)

// explain returns the hit of the signature that accounts for a tool's finding.
func (v *view) explain(f tools.Finding) (best known.Hit, found bool) {
	from := f.From
	if f.Depth == tools.Named || f.Kind == tools.Crash {
		from = v.leadIn(f.From)
	}
	const longestEvidence = 3000
	to := f.To
	if v.book.HasOwn {
		to = f.End
	}
	if !f.SetUp && f.Kind == tools.Test {
		f.SetUp = setUpWork().AnyIn(v.window, f.From, f.To+1, nil)
	}
	wanted := func(rule *known.Rule) bool {
		return (rule.Own || rule.Machine || f.SetUp) && v.applies(rule, f.Test)
	}
	book := v.book
	if !book.HasOwn && !f.SetUp {
		book = book.Machines
	}
	for _, hit := range book.Search(v.window, max(from, f.At-longestEvidence), min(to, f.At+longestEvidence), wanted) {
		if hit.Outranks(best.Rule) && (hit.Own || v.excuses(hit, f)) {
			best = hit
		}
	}
	// A compiler or a linker that can't write its files often crashes too.
	if best.Rule == nil && (f.Kind == tools.Crash && !f.Located || strings.Contains(v.text(f.At), "linking with ")) && v.step.tallied == 0 {
		return v.machineNear(f.At)
	}
	return best, best.Rule != nil
}

// leadIn returns the start of the output just before a line that no other test or command accounts for.
func (v *view) leadIn(at int) int {
	const longest = 15
	from := at
	for from > max(at-longest, 0) && !v.claimed[from-1] && v.lines[from-1].Evidence() == v.lines[from-1].Text &&
		!wording.Of(v.text(from-1)).Any(wording.Pass) && tools.RoleOf(v.text(from-1)) != tools.Success {
		from--
	}
	return from
}

// excuses reports whether a built-in signature may account for a job's own
// failed work: the machine failed under it, or a download in its set-up did.
func (v *view) excuses(hit known.Hit, f tools.Finding) bool {
	if hit.At > f.To || v.isQuoted(hit.At) || isOwnLimit(v.text(hit.At)) {
		return false
	}
	const comparing = wording.Assertion | wording.Warning
	if wording.Of(v.text(hit.At)).Any(comparing) || hit.At != f.At && wording.Of(v.text(f.At)).Any(wording.Assertion) {
		return false
	}
	for i := f.From; i <= f.To; i++ {
		if isStaged(v.text(i)) || f.SetUp && !hit.Machine && isRefusal(v.text(i)) {
			return false
		}
	}
	switch {
	case !hit.Machine:
		where := v.peer(hit.At, f.From, f.To)
		return where == remote || where == untold && (f.Kind != tools.Test || v.mentionsDownload(f.From, f.To))
	case f.Kind == tools.Test:
		return !isAboutFaults(strings.TrimSuffix(f.Test, "Test suite failed to run"))
	case f.Kind == tools.Compile && !f.SetUp:
		return !isInQuotes(v.text(hit.At), hit.Rule)
	}
	return true
}

func (v *view) mentionsDownload(from, to int) bool {
	return slices.ContainsFunc(v.lines[from:to+1], func(line steps.Line) bool { return isDownload(line.Text) })
}

var isDownload = match.Lazily(`(?i)download|\bfetch_|urlretrieve|from_pretrained|load_dataset|\bpull|\bclone|install`)

// isInQuotes reports whether a rule matches a line only within its quotation marks.
func isInQuotes(text string, rule *known.Rule) bool {
	outside, inside := wording.SplitQuotes(text)
	pattern := rule.Patterns[len(rule.Patterns)-1]
	return pattern.Match([]byte(inside)) && !pattern.Match([]byte(outside))
}
