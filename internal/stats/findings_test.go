package stats_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/stats"
)

func TestWhoIsBlamed(t *testing.T) {
	rack := func(i int) string { return "rack-" + strconv.Itoa(i%4) }
	for name, c := range map[string]struct {
		add  func(l *ledger, i int)
		want []string
	}{
		"one that fails more than its peers": {func(l *ledger, i int) {
			l.run(on(rack(i), either(i%8 == 0, "test")))
		}, []string{"rack-0 blamed"}},
		"two, though the worse hides the other": {func(l *ledger, i int) {
			l.run(on(rack(i), either(i%4 == 0 || i%16 == 1, "test")))
		}, []string{"rack-0 blamed", "rack-1 blamed"}},
		"not a hosted one": {func(l *ledger, i int) {
			job := on(rack(i), either(i%8 == 0, "test"))
			job.Hosted = true
			l.run(job)
		}, nil},
		"not one that alone runs the flakier job": {func(l *ledger, i int) {
			l.run(on("gpu", either(i%2 == 0, "gpu test")), on(rack(i), passing("test", 1)))
		}, nil},
		"not those that run the flakier setting": {func(l *ledger, i int) {
			l.run(with("arm", fmt.Sprint(i%12 < 2), on("rack-"+strconv.Itoa(i%12), either(i%12 < 2, "test"))))
		}, nil},
		"not for one run's re-runs": {func(l *ledger, i int) {
			l.run(on(rack(i), either(i == 0, "test")))
			for n := 0; i == 0 && n < 20; n++ {
				l.rerun(on(rack(0), either(true, "test")))
			}
		}, nil},
		"not for new builds of one broken commit": {func(l *ledger, i int) {
			l.run(on(rack(i), either(i == 0, "test")))
			for n := 0; i == 0 && n < 20; n++ {
				l.run(on(rack(0), either(true, "test"))).Commit = l.Runs[0].Commit
			}
		}, nil},
		"one that fails a commit that its peers pass": {func(l *ledger, i int) {
			l.run(on(rack(i), either(i%8 == 0, "test"))).Commit = "soaked"
		}, []string{"rack-0 blamed"}},
		"not for one bad commit's jobs": {func(l *ledger, i int) {
			var jobs []ci.PastJob
			for shard := range 20 {
				jobs = append(jobs, on(rack(i), either(i == 0, "shard "+strconv.Itoa(shard))))
			}
			l.run(jobs...)
		}, nil},
		"only a suspect where passes name no runner": {func(l *ledger, i int) {
			if i%8 == 0 {
				l.run(on(rack(0), either(true, "test")))
			} else {
				l.run(passing("test", 1))
			}
		}, []string{"rack-0 suspect"}},
	} {
		var l ledger
		for i := range 200 {
			c.add(&l, i)
		}
		if got := accused(l.report()); !slices.Equal(got, c.want) {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func plain(text string) string { return text }

func TestARareAssertionIsTiedToTwoSettings(t *testing.T) {
	var l ledger
	for i := range 3000 {
		profiling, version := strconv.Itoa(i%2), []string{"1.4.7", "1.3.9"}[i/2%2]
		job := either(i%80 == 0 && i > 0, "check v"+version+" profiling"+profiling)
		job.Dimensions = ci.Dimensions{"profiling": profiling, "version": version, "os": strconv.Itoa(i % 3)}
		l.run(job)
	}
	got := l.report().Failures[0].Explanation(plain)
	if want := "only with profiling=0 and version=1.4.7: 37 of 750, against 0 of 2,250"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSettingsThatOnlyStandForSomethingElseExplainNothing(t *testing.T) {
	for name, add := range map[string]func(l *ledger, i int){
		"a flakier job": func(l *ledger, i int) {
			l.run(with("os", "windows", either(i%5 == 0, "e2e")), with("os", "linux", either(i == 7, "lint")))
		},
		"a bad runner": func(l *ledger, i int) {
			l.run(with("gpu", strconv.Itoa(i%2), on("rack-"+strconv.Itoa(i%6), either(i%12 == 0, "test"))))
		},
	} {
		var l ledger
		for i := range 400 {
			add(&l, i)
		}
		if found := explained(l.report()); len(found) > 0 {
			t.Errorf("%s: %s", name, found[0].Explanation(plain))
		}
	}
}

func TestTheSettingBehindAFailureHasAColumn(t *testing.T) {
	var l ledger
	for i := range 400 {
		job := either(i%14 == 0, "test")
		job.Dimensions = ci.Dimensions{"a": strconv.Itoa(i % 3), "b": strconv.Itoa(i % 5), "c": strconv.Itoa(i % 11), "version": strconv.Itoa(i % 2)}
		other := failing("lint", 1, "dns-failure")
		other.Dimensions = job.Dimensions
		l.run(job, other)
	}
	if got := l.report().Columns; got[0] != "version" {
		t.Errorf("got %q", got)
	}
}

func TestASlowSettingMayBeTheCommonerOne(t *testing.T) {
	var l ledger
	for i := range int64(40) {
		if i%4 == 0 {
			l.run(with("rr", "no", passing("test", 2+i%3)))
		} else {
			l.run(with("rr", "yes", passing("test", 30+i%3)))
		}
	}
	if slow := l.report().Slow; len(slow) != 1 || slow[0].When["rr"] != "yes" {
		t.Errorf("got %+v", slow)
	}
}

// Every failure's log is read, but only some passes'.
func TestSampledPassesStandForTheRest(t *testing.T) {
	var l ledger
	for i := range 1000 {
		job := either(i%50 == 0, "test")
		if job.Result == ci.Failed || i%5 == 1 {
			job = with("driver", strconv.Itoa(i%2), job)
			job.Sampled = true
		}
		l.run(job)
	}
	f := l.report().Failures[0]
	if f.When["driver"] != "0" || !f.Estimate || f.With.Count != 20 || f.With.Of+f.Without.Of != 1000 {
		t.Errorf("got %q", f.Explanation(plain))
	}
}

func TestSlowJobs(t *testing.T) {
	for name, c := range map[string]struct {
		minutes []int64
		want    string // the factor and the first slow commit
	}{
		"since a commit":             {[]int64{2, 2, 3, 2, 2, 2, 2, 3, 2, 2, 8, 9, 8, 8}, "4 commit-11"},
		"twice, by a gross gap":      {[]int64{2, 2, 3, 2, 2, 60, 60}, "30 commit-6"},
		"not once":                   {[]int64{2, 2, 3, 2, 2, 2, 60}, ""},
		"not after it has recovered": {[]int64{2, 2, 2, 2, 2, 2, 60, 60, 60, 60, 2, 2, 2, 2}, ""},
		"not by half":                {[]int64{10, 10, 10, 10, 10, 10, 10, 15, 15, 15, 15, 15, 15}, ""},
	} {
		var l ledger
		for _, minutes := range c.minutes {
			l.run(passing("test", minutes))
		}
		got := ""
		for _, slow := range l.report().Slow {
			got += fmt.Sprint(slow.Factor, " ", slow.Commit)
		}
		if got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestQuickFailuresMakeNoPassLookSlow(t *testing.T) {
	var l ledger
	for range 30 {
		l.run(with("os", "linux", passing("test", 30)), with("os", "mac", failing("test", 1, "")))
	}
	if slow := l.report().Slow; len(slow) > 0 {
		t.Errorf("got %+v", slow)
	}
}

func TestTheSameHistoryGivesTheSameReport(t *testing.T) {
	shape := innocent["wide"]
	shape.Runs, shape.BadRunner, shape.Assertion, shape.SlowSetting = 120, 0.6, 0.3, 6
	findings := func(r stats.Report) string { return fmt.Sprint(r.Failures, r.Runners, r.Slow, r.Signatures, r.Columns) }
	want := findings(seeded(shape, 1))
	for range 5 {
		if got := findings(seeded(shape, 1)); got != want {
			t.Fatalf("got %s\nthen %s", want, got)
		}
	}
}
