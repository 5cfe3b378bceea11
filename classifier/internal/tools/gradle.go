package tools

import (
	"strings"
)

func init() {
	on(`^(\S.*? > .+) FAILED$`, gradleTest)
	on(`^\d+ tests? completed, (\d+) failed`, tally)
	on(`^\d+: Task failed with an exception`, gradleTask)
	success(`^BUILD SUCCESSFUL`)
	wrapUp(`^BUILD FAILED`, `^FAILURE: Build (failed|completed with)`, `^(> Task )?:\S+ FAILED$`, `^\* (What went wrong|Try|Get more help|Exception is|Where)`,
		`^(> )?Run with --`, `^> Get more help`, `^\d+ actionable task`, `^Deprecated Gradle features`, `^Execution failed for task`,
		`^> There were failing tests`, `^Total time: `, `^\d+: Task failed with`, `^A problem occurred (configuring|evaluating)`)
}

func gradleTest(l *log, at int, m []string) {
	parts := strings.Split(m[1], " > ")
	for len(parts) > 2 && begins("Gradle Test ", "Gradle suite", "Gradle test")(parts[0]) {
		parts = parts[1:]
	}
	f := Finding{Test: strings.Join(parts, "."), At: l.next(at), From: at, To: l.indented(at), SetUp: isJavaSetUp(parts[len(parts)-1])}
	if f.To == at {
		f.At, f.Depth = at, Named
	}
	l.report(f)
}

// gradleTask reads an entry of the list that a build with several failures ends in.
func gradleTask(l *log, at int, _ []string) {
	from := l.first(at, at+8, begins("* What went wrong"))
	if from < 0 {
		return
	}
	to := l.until(from, begins("* Try", "=====", "BUILD FAILED"))
	reason := or(l.first(from, to, begins("> ")), l.next(from))
	if !holds("There were failing tests", "Compilation failed", "Compilation error")(l.text(reason)) {
		l.report(Finding{Kind: Task, At: reason, From: from, To: to, Detail: l.text(from + 1), SetUp: true})
	}
}
