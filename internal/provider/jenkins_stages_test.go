package provider_test

import (
	"strings"
	"testing"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// console joins lines, of which those that begin with "|" are Pipeline steps.
func console(lines ...string) string {
	return strings.ReplaceAll(strings.Join(lines, "\n"), "|", "[Pipeline] ") + "\n"
}

func on(node string) string { return "|node\nRunning on " + node + " in /ws/app\n|{" }

const offNode = "|}\n|// node"

func inStage(name string, lines ...string) string {
	return "|stage\n|{ (" + name + ")\n" + strings.Join(lines, "\n") + "\n|}\n|// stage"
}

func TestJenkinsFindsTheFailingStageAndItsNode(t *testing.T) {
	sequence := console(
		on("n1"), inStage("Build", "|sh"), offNode,
		inStage("Test", on("n2"), "|sh", "boom", offNode),
		inStage("Deploy", `Stage "Deploy" skipped due to earlier failure(s)`),
		inStage("Declarative: Post Actions"))
	branches := []string{"|parallel", "|{ (Branch: gpu)", "|{ (Branch: cpu)", "|stage", "|{ (gpu)", "|stage", "|{ (cpu)", "|node", "|node"}
	joined := []string{"|sh", "|}", "Failed in branch cpu", "|// parallel"}
	parallel := func(between ...string) string {
		return console(inStage("Test", strings.Join(branches, "\n"), strings.Join(between, "\n"), strings.Join(joined, "\n")))
	}

	for name, c := range map[string]struct {
		result, console, stages string
		want                    []string
	}{
		"in sequence": {"FAILURE", sequence,
			`{"name": "Build", "status": "SUCCESS"}, {"name": "Test", "status": "FAILED"}, {"name": "Deploy", "status": "FAILED"}`,
			[]string{"Build success@n1", "Declarative: Post Actions success", "Test failure@n2"}},
		"without the stage API": {"FAILURE", sequence, "",
			[]string{"Build success@n1", "Declarative: Post Actions success", "Test failure@n2"}},
		"with timestamps and CRLF": {"FAILURE", "[2026-01-02T03:04:05.678Z] " + strings.ReplaceAll(sequence, "\n", "\r\n[2026-01-02T03:04:05.678Z] "), "",
			[]string{"Build success@n1", "Declarative: Post Actions success", "Test failure@n2"}},
		"only the stage API names stages": {"FAILURE", "Running on n1 in /ws/app\nboom\n",
			`{"name": "Build", "status": "SUCCESS"}, {"name": "Test", "status": "FAILED"}`,
			[]string{"Build success@n1", "Test failure@n1"}},
		"in parallel": {"FAILURE", parallel("Running on g1 in /ws/app", "Running on c1 in /ws/app"), "",
			[]string{"Test / cpu failure@c1", "Test / gpu success@g1"}},
		"a queue for nodes leaves their order open": {"FAILURE", parallel("Still waiting to schedule task", "Running on c1 in /ws/app", "Running on g1 in /ws/app"), "",
			[]string{"Test / cpu failure", "Test / gpu success"}},
		"but for the node that was lost": {"FAILURE", parallel("Still waiting to schedule task", "Running on c1 in /ws/app", "Running on g1 in /ws/app", "Cannot contact c1: closed"), "",
			[]string{"Test / cpu failure@c1", "Test / gpu success"}},
		"branches that name their lines": {"FAILURE", console("|parallel", "|[gpu] { (Branch: gpu)", "|[cpu] { (Branch: cpu)",
			"[cpu] Running on c1 in /ws/app", "[gpu] Running on g1 in /ws/app", "Failed in branch cpu", "|// parallel"), "",
			[]string{"cpu failure@c1", "gpu success@g1"}},
		"a failure outside every stage": {"UNSTABLE", console(on("n1"), inStage("Build", "|sh"), offNode), `{"name": "Build", "status": "SUCCESS"}`,
			[]string{"Build success@n1", "app failure@n1"}},
		"a line longer than the buffer": {"FAILURE", console(on("n1"), inStage("Build", strings.Repeat("x", 1<<17-1)+"|{ (Forged)")), "",
			[]string{"Build failure@n1"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, run := cannedJenkins(t, `"result": "`+c.result+`", `+ofHead, c.console, c.stages)
			equal(t, outline(run), c.want)
		})
	}
}

func TestJenkinsStageKeepsADurationWithoutAStart(t *testing.T) {
	c, run := cannedJenkins(t, `"result": "SUCCESS", `+ofHead, "", `{"name": "Build", "status": "SUCCESS", "durationMillis": 4000}`)
	equal(t, c.job(run, "Build").Finished.Sub(c.job(run, "Build").Started).Seconds(), 4)
}

func TestJenkinsStageWhoseErrorWasCaughtIsSoft(t *testing.T) {
	c, run := cannedJenkins(t, `"result": "SUCCESS", `+ofHead, console(inStage("Lint")), `{"name": "Lint", "status": "FAILED"}`)
	equal(t, c.job(run, "Lint").Soft, true)
}

func TestJenkinsFailFastIsAFailureAndNoCancellation(t *testing.T) {
	c, run := cannedJenkins(t, `"result": "ABORTED", `+ofHead, "", `{"name": "cpu", "status": "FAILED"}, {"name": "gpu", "status": "ABORTED"}`)
	equal(t, attempts(run), []ci.Result{ci.Failed})
	equal(t, c.inspect(run, "gpu").Stop, ci.StoppedBySibling)
}
