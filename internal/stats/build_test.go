package stats_test

import (
	"strconv"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/stats"
)

var monday = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

// ledger builds a history of runs on the default branch, an hour apart.
type ledger struct{ stats.History }

func (l *ledger) now() time.Time { return monday.Add(time.Duration(len(l.Runs)) * time.Hour) }

func (l *ledger) run(jobs ...ci.PastJob) *ci.PastRun {
	key := strconv.Itoa(len(l.Runs) + 1)
	for i := range jobs {
		jobs[i].Key = strconv.Itoa(i)
	}
	l.Runs = append(l.Runs, ci.PastRun{
		RunID: ci.RunID{Provider: "actions", Key: key}, Attempt: 1, Commit: "commit-" + key, OnDefault: true,
		Result: ci.Worst(jobs), Started: l.now(), Finished: l.now().Add(30 * time.Minute), Jobs: jobs,
	})
	return &l.Runs[len(l.Runs)-1]
}

// rerun adds the next attempt of the latest run.
func (l *ledger) rerun(jobs ...ci.PastJob) {
	before := l.Runs[len(l.Runs)-1]
	run := l.run(jobs...)
	run.RunID, run.Attempt, run.Commit, run.Pull, run.OnDefault = before.RunID, before.Attempt+1, before.Commit, before.Pull, before.OnDefault
}

func (l *ledger) report() stats.Report { return stats.Compute(l.History, l.now()) }

func passing(name string, minutes int64) ci.PastJob {
	return ci.PastJob{Name: name, Result: ci.Success, Millis: minutes * 60_000, Timed: true}
}

// failing gives a job an infrastructure failure, or with no signature a real one.
func failing(name string, minutes int64, signature string) ci.PastJob {
	job := passing(name, minutes)
	job.Result, job.Verdict = ci.Failed, ci.Infrastructure
	if signature == "" {
		job.Verdict = ci.Real
	}
	job.Failures = []ci.PastFailure{{Text: "it broke", Fingerprint: "of " + signature, Verdict: job.Verdict, Signature: signature}}
	return job
}

func on(runner string, job ci.PastJob) ci.PastJob {
	job.Runner = runner
	return job
}

func with(name, value string, job ci.PastJob) ci.PastJob {
	job.Dimensions = ci.Dimensions{name: value}
	return job
}

// either fails a job or passes it.
func either(fails bool, name string) ci.PastJob {
	if fails {
		return failing(name, 1, "")
	}
	return passing(name, 1)
}
