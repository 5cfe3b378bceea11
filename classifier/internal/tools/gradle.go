package tools

import (
	"strings"
)

func init() {
	on(`^(\S.*? > .+) FAILED$`, gradleTest)
	on(`^\d+ tests? completed, (\d+) failed`, tally)
	success(`^BUILD SUCCESSFUL`)
	wrapUp(`^BUILD FAILED`, `^FAILURE: Build (failed|completed with)`, `^(> Task )?:\S+ FAILED$`, `^\* (What went wrong|Try|Get more help|Exception is|Where)`,
		`^(> )?Run with --`, `^> Get more help`, `^\d+ actionable task`, `^Deprecated Gradle features`, `^Execution failed for task`,
		`^> There were failing tests`, `^Total time: `, `^A problem occurred (configuring|evaluating)`)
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
