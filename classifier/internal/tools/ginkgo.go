package tools

import "strings"

func init() { on(`^Summarizing \d+ Failures?:$`, ginkgoSummary) }

// ginkgoSummary pairs the specs that it lists with the messages above, which come in the same order.
func ginkgoSummary(l *log, at int, _ []string) {
	end := l.until(at, begins("Ran ", "FAIL!"))
	isMessage := func(text string) bool {
		return begins("[FAILED] ", "[PANICKED] ")(text) && !holds("[FAILED] in [")(text)
	}
	message := at - 100*reach
	for i := at + 1; i <= end; i++ {
		label, spec, _ := strings.Cut(l.trimmed(i), "] ")
		if label != "[FAIL" && label != "[PANICKED!" && label != "[TIMEDOUT" {
			continue
		}
		f := Finding{Test: strings.Replace(spec, "[It] ", "", 1), Depth: Named, At: i, From: i, SetUp: strings.Contains(spec, "BeforeSuite]")}
		if next := l.first(message+1, at, isMessage); next >= 0 {
			message, f.Depth, f.At, f.From, f.To = next, Detailed, next, next, l.paragraph(next)
		}
		l.report(f)
	}
	if suite := l.first(end, end+5, begins("--- FAIL: ")); suite >= 0 {
		l.report(Finding{Kind: Recovered, Key: strings.Fields(l.text(suite))[2], At: suite, From: suite})
	}
}
