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

const (
	longestEnding = 400 // lines
	// longestLull is how many ordinary lines may part two errors of one ending.
	longestLull = 6
	// longestQuiet is how many may follow the last.
	longestQuiet = 40
	// signatureLeadIn is room for the earlier lines of a signature with several.
	signatureLeadIn = 40

	loud = wording.Error | wording.Exception
	soft = wording.Warning | wording.Retry
)

// said is a line of an ending.
type said struct {
	at      int
	text    string
	traits  wording.Traits
	wrapUp  bool
	summary bool
	rule    *known.Rule // the best signature that matches it
}

// The weights of a line as a cause.
const (
	ordinary = iota
	hinting
	troubled
	erring
)

func (s said) weight() int {
	switch {
	case s.wrapUp || s.traits.Any(wording.Frame|wording.Quote|wording.Pass):
		return ordinary
	case s.traits.Any(soft | wording.Advice):
		if s.traits.Any(loud | wording.Trouble | wording.Hint) {
			return hinting
		}
	case s.traits.Any(loud):
		return erring
	case s.traits.Any(wording.Trouble) || s.rule != nil:
		return troubled
	case s.traits.Any(wording.Hint):
		return hinting
	}
	return ordinary
}

// isPlain reports whether the line is a program's ordinary output, rather than any part of an error.
func (s said) isPlain() bool {
	return s.weight() < troubled && s.rule == nil && !s.wrapUp && !s.traits.Any(wording.Frame|wording.Quote|wording.Advice|soft) &&
		wording.Indent(s.text) < 2 && strings.ContainsFunc(s.text, func(r rune) bool { return r >= 'a' && r <= 'z' })
}

// ending is the last words of a step: its final run of errors, and all that follows them.
type ending struct {
	*view
	steps.Step
	said []said
	// wentOn is the last line at which the step showed success or began another command; -1 if there is none.
	wentOn       int
	afterSuccess bool // they directly follow a sign of success
	gotOver      bool // the step went on after its last known fault
	afterCommand bool // a command began between the tools' last finding and these lines
}

// isIdle recognises the echoed commands that a script runs on its way out.
var isIdle = match.Lazily(`^(?:\++|\$) (?:exit|return|echo|printf|sleep|rm|cleanup|trap|set|break|true|false|local|popd|for|\(\(|'?\[+'? .*-(?:eq|ne|ge|gt|le|lt) |\w+=\S*$)|` +
	// BuildKit ends by repeating the failed command and its last lines.
	`^ > \[.*\] .*:$|` +
	// PowerShell quotes the failed command under its error.
	`^\+ (?:~|\.\.\. |[A-Z][a-z]+-[A-Z]|\$\w|\(New-Object)`)

// ending reads a step backwards until it has passed the run of errors nearest to the end.
func (v *view) ending(step steps.Step) *ending {
	e := &ending{view: v, Step: step, said: v.scratch.said[:0], wentOn: -1}
	first := max(len(v.lines)-longestEnding, 0)
	heaviest, lull := ordinary, 0
	var touched []int // the last first
	needsLeadIn := false
	at := len(v.lines) - 1
	for ; at >= first && !v.claimed[at] && (lull <= longestLull || heaviest < troubled && lull <= longestQuiet); at-- {
		line := v.lines[at]
		if line.Evidence() == "" && (line.Kind != steps.Echo || isIdle(line.Text)) {
			continue
		}
		s := said{at: at, text: line.Text, traits: wording.Of(line.Text)}
		if s.traits.Any(wording.Frame) && line.Kind == steps.Output && !v.book.HasOwn {
			e.said = append(e.said, s)
			continue
		}
		role := tools.RoleOf(line.Text)
		if line.Kind == steps.Echo || role == tools.Success || s.traits.Any(wording.Pass) && role != tools.WrapUp {
			if heaviest >= troubled {
				e.afterSuccess = role == tools.Success
				break
			}
			e.wentOn = max(e.wentOn, at)
			continue
		}
		if isDiffHeading(line.Text) {
			s.traits = wording.Trouble
		} else if s.traits.Any(loud|wording.Trouble|wording.Hint) && v.isQuoted(at) {
			s.traits = wording.Quote | s.traits&wording.Hint
		}
		if heaviest < troubled && !s.traits.Any(soft|wording.Frame) && isQuietComplaint(line.Text) && !strings.Contains(line.Text, ": note: ") {
			s.traits = s.traits&^wording.Quote | wording.Hint
		}
		if s.wrapUp = role == tools.WrapUp; line.Kind == steps.Annotation {
			s.traits = s.traits&^(wording.Advice|wording.Warning) | wording.Error
		}
		touch := v.book.Touches(line.Text, v.appliesToJob)
		if touch != known.Untouched {
			touched, needsLeadIn = append(touched, at), needsLeadIn || touch == known.Last
		}
		s.summary = s.weight() >= troubled && isSummary(s.text)
		switch {
		case touch != known.Untouched && !v.isQuoted(at) || s.weight() >= troubled && !s.summary:
			heaviest, lull = troubled, 0
		case s.summary:
			lull = 0
		case s.isPlain():
			lull++
		}
		e.said = append(e.said, s)
	}
	slices.Reverse(e.said)
	v.scratch.said = e.said
	if needsLeadIn {
		e.findRules(e.said[0].at-signatureLeadIn, touched[0])
	} else {
		for _, at := range touched {
			e.findRules(at, at)
		}
	}
	if !slices.ContainsFunc(e.said, func(s said) bool { return s.rule != nil && (s.rule.Own || !s.traits.Any(soft)) }) {
		e.unwrap()
	}
	for ; at >= first && !v.claimed[at] && !e.afterCommand; at-- {
		e.afterCommand = v.lines[at].Kind == steps.Echo
	}
	return e
}

// findRules gives each of these lines its best signature.
func (e *ending) findRules(from, to int) {
	for _, hit := range e.search(from, to) {
		i, isSaid := slices.BinarySearchFunc(e.said, hit.At, func(s said, at int) int { return s.at - at })
		if !isSaid || !hit.Outranks(e.said[i].rule) {
			continue
		}
		if s := &e.said[i]; hit.Own || !e.isQuoted(s.at) && !onlyMentions(s.text, hit.Rule) {
			s.rule = hit.Rule
		}
	}
}

// unwrap finds a fault whose words a tool has broken across two lines of a box or a paragraph.
func (e *ending) unwrap() {
	for i, reach := len(e.said)-2, 12; i >= 0 && reach > 0; i-- {
		s, next := &e.said[i], e.said[i+1]
		inGutter := !s.traits.Any(wording.Quote) && hasGutter(s.text) && hasGutter(next.text)
		if !inGutter && (s.traits | next.traits).Any(wording.Quote|wording.Frame) {
			continue
		}
		reach--
		rest := strings.TrimLeft(next.text, "│| ")
		goesOn := len(rest) < len(next.text) || len(s.text) <= 80 && s.traits.Any(loud) && rest != "" && rest[0] >= 'a' && rest[0] <= 'z'
		if width := len(s.text); next.at != s.at+1 || width < 60 || width > 125 || !goesOn || s.rule != nil || next.rule != nil {
			continue
		}
		joined := []steps.Line{{Text: s.text + " " + rest}, {Text: s.text + rest}}
		for _, hit := range e.book.Search(&steps.Window{Lines: joined}, 0, 1, func(rule *known.Rule) bool { return !rule.Own && e.applies(rule, "") }) {
			if hit.Outranks(s.rule) && !onlyMentions(joined[hit.At].Text, hit.Rule) {
				s.rule, e.said[i+1].wrapUp = hit.Rule, true
			}
		}
	}
}

// hasGutter recognises the bar behind which PowerShell wraps a message.
func hasGutter(text string) bool { return strings.HasPrefix(text, "     | ") }

// failures returns what the ending shows: nothing, one failure, or a known one beside another.
func (e *ending) failures() []*Failure {
	if own, ok := e.ownCause(); ok {
		if other, found := e.unrelatedTo(own); found && !e.said[own].rule.Real {
			return []*Failure{e.failure(other, Error, nil), e.failure(own, Error, e.said[own].rule)}
		}
		return []*Failure{e.failure(own, Error, e.said[own].rule)}
	}
	if fault, kind, ok := e.transient(); ok {
		rule := e.said[fault].rule
		if kind != Error {
			rule = nil
		}
		return []*Failure{e.failure(fault, kind, rule)}
	}
	cause, ok := e.firstError()
	if !ok {
		cause, ok = e.beforeWrapUp()
	}
	if !ok || e.Outcome == steps.Interrupted || e.Outcome != steps.Failed && e.said[cause].weight() < troubled {
		return nil
	}
	kind := Error
	if isRefusal(e.said[cause].text) && e.said[cause].traits.Any(wording.Transfer) {
		kind = Refusal
	}
	return []*Failure{e.failure(cause, kind, nil)}
}

func (e *ending) failure(i int, kind Kind, rule *known.Rule) *Failure {
	s := e.said[i]
	f := &Failure{Kind: kind, Rule: rule, Gist: strings.Clone(s.text), unclear: e.Outcome != steps.Failed}
	f.guess = rule == nil && (s.weight() < troubled || s.at < e.wentOn || s.summary)
	f.vague = s.rule == nil && kind == Error && (wording.IsBare(s.text) || countsFindings(s.text) && !marksPlace(s.text) || isTestResult(s.text) && !marksFailedTest(s.text))
	if strings.HasSuffix(s.text, ":") && i+1 < len(e.said) {
		f.Gist += " " + e.said[i+1].text
	}
	from, to := e.block(i)
	if s.rule != nil && !s.rule.Own {
		from = e.withEarlierTries(from, to)
	}
	if kind == Local || rule == nil && waitedInVain(s.text) {
		from, to = e.withOtherErrors(from, to)
	}
	if f.guess { // the cause is likely to stand just before
		from = max(min(from, s.at-6), e.said[0].at)
	}
	f.place(e.lines, s.at, from, to)
	return f
}
