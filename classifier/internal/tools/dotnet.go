package tools

import (
	"strings"
)

func init() {
	on(`^\s*(?:Failed |X )(\S.*?)(?: \[[^\]]*\d ?m?s?\])?$`, dotnetTest)
	on(`^(?:\[xUnit\.net [\d:.]+\])?\s+(\S.*) \[FAIL\]$`, func(l *log, at int, m []string) {
		f := l.block(m[1], at, l.indented(at))
		if f.Depth == Detailed {
			f.At, f.Depth = l.next(at), Brief
		}
		l.report(f)
	})
	on(`^\d+\) (?:Failed|Error) : (.+)`, func(l *log, at int, m []string) { l.failed(m[1], at, l.paragraph(at)) })
	on(`^failed (\S.*) \([\dms ]+\)$`, func(l *log, at int, m []string) { l.failed(m[1], at, l.indented(at)) })
	on(`^Failed! +- Failed: +(\d+)`, tally)
	on(`: (?:fatal )?error (?:CS|FS|BC|CA|SA|IDE|C|LNK)\d+:`, func(l *log, at int, _ []string) { l.complaint(at, at) })
	success(`^Passed! +- Failed: +0`, `^Build succeeded\.`)
	wrapUp(`^Build FAILED\.`, `^ +\d+ (Error|Warning)\(s\)`, `^Time Elapsed `, `^Test Run Failed`, `error MSB3073: `)
}

func dotnetTest(l *log, at int, m []string) {
	label := l.next(at)
	if l.trimmed(label) != "Error Message:" {
		return
	}
	f := Finding{Test: m[1], At: l.next(label), From: at, To: l.until(label, begins("Failed ", "Passed ", "Skipped ", "Failed!", "Total tests", "Results File", "[xUnit"))}
	if strings.Contains(l.text(f.At), "() Failure") {
		f.Detail = l.text(l.first(f.At, f.To, begins("Expected:")))
	}
	f.SetUp = holds("OneTimeSetUp", "Class Initialization", "fixture type")(l.text(f.At))
	l.report(f)
}
