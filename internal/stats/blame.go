package stats

import (
	"cmp"
	"maps"
	"slices"
)

const (
	// leastExcess is how many times its peers' rate a runner must fail at: with
	// enough executions, any difference at all passes a test.
	leastExcess = 1.5
	// blameLevel leaves half of the allowance for dependence that the test doesn't see.
	blameLevel = falseFindings / 2
	mostRounds = 3
	// undatedPeriod is how many runs stand for a day in a table with no dates.
	undatedPeriod = 50
)

// accused is a runner under test. Re-runs are left out, and since one bad
// commit fails many jobs at once, it is seen in two ways that each count a run
// at most once against it.
type accused struct {
	*machine
	firsts []*execution
	all    map[int]Share // its first executions, by job
	capped map[int]Share // the same, with one failure at most for each run
	drawn  map[int]Share // one execution for each run, drawn by lot
}

// blame marks the runners that fail more than their peers on the same jobs.
func blame(machines []*machine, jobs int, echoes map[*execution]bool) {
	var pool []*accused
	throwaways := &machine{hosted: true} // together they are one more peer
	for _, m := range machines {
		if m.hosted || len(m.executions) < 2 {
			throwaways.executions = append(throwaways.executions, m.executions...)
		} else {
			pool = append(pool, accuse(m, echoes))
		}
	}
	comparisons := len(pool)
	pool = append(pool, accuse(throwaways, echoes))
	// Where no runner ran two jobs of one run, the two views are one.
	if slices.ContainsFunc(pool, func(a *accused) bool { return !maps.Equal(a.all, a.drawn) }) {
		comparisons *= 2
	}
	// One bad runner among its peers can hide another, so look again without it.
	for range mostRounds {
		all, drawn := make([]Share, jobs), make([]Share, jobs)
		for _, a := range pool {
			addUp(all, a.all)
			addUp(drawn, a.drawn)
		}
		for _, a := range pool {
			if a.hosted || len(a.firsts) < 2 {
				continue
			}
			p := float64(comparisons) * min(excessP(a.capped, a.all, all), excessP(a.drawn, a.drawn, drawn))
			if p <= blameLevel && !a.excused(pool) {
				a.Status, a.P = Blamed, p
			}
		}
		before := len(pool)
		if pool = slices.DeleteFunc(pool, func(a *accused) bool { return a.Status == Blamed }); len(pool) == before {
			return
		}
	}
}

// echoes returns the failures of a job, after its first, on a commit where it
// never passed. They are re-runs in all but name, as a new build of a broken commit is.
func (ev *evidence) echoes() map[*execution]bool {
	echoes := map[*execution]bool{}
	for _, j := range ev.jobs {
		failures := map[string][]*execution{}
		for _, e := range j.executions {
			if e.failed() && e.attempt.Commit != "" {
				failures[e.attempt.Commit] = append(failures[e.attempt.Commit], e)
			}
		}
		maps.DeleteFunc(failures, func(_ string, onCommit []*execution) bool { return len(onCommit) == 1 })
		for _, e := range j.executions {
			if len(failures) > 0 && e.passed() {
				delete(failures, e.attempt.Commit)
			}
		}
		for _, onCommit := range failures {
			for _, e := range onCommit[1:] {
				echoes[e] = e.attempt != onCommit[0].attempt
			}
		}
	}
	return echoes
}

func accuse(m *machine, echoes map[*execution]bool) *accused {
	a := &accused{machine: m, all: map[int]Share{}, capped: map[int]Share{}, drawn: map[int]Share{}}
	count := func(byJob map[int]Share, e *execution, failed bool) {
		share := byJob[e.job.place]
		share.add(failed)
		byJob[e.job.place] = share
	}
	failedIn, drawn := map[int]bool{}, map[int]*execution{}
	for _, e := range m.executions {
		if e.rerun || (e.failed() && echoes[e]) {
			continue
		}
		a.firsts = append(a.firsts, e)
		count(a.all, e, e.failed())
		if e.alone {
			count(a.capped, e, e.failed())
			count(a.drawn, e, e.failed())
			continue
		}
		chain := e.attempt.chain
		count(a.capped, e, e.failed() && !failedIn[chain])
		if e.failed() {
			failedIn[chain] = true
		}
		if other := drawn[chain]; other == nil || e.lot < other.lot {
			drawn[chain] = e
		}
	}
	for _, e := range drawn {
		count(a.drawn, e, e.failed())
	}
	return a
}

func addUp(totals []Share, byJob map[int]Share) {
	for job, share := range byJob {
		totals[job] = totals[job].plus(share)
	}
}

// excessP tests a runner's counts against its peers', job by job. The peers'
// are the totals less the runner's part in them.
func excessP(own, part map[int]Share, totals []Share) float64 {
	var tables []contrast
	for _, job := range slices.Sorted(maps.Keys(own)) {
		tables = append(tables, contrast{own[job], totals[job].minus(part[job])})
	}
	if failures, expected := againstPeers(tables); failures < 2 || failures < leastExcess*expected {
		return 1
	}
	return stratifiedP(tables)
}

// againstPeers returns a runner's failures where it has peers, and how many it
// would have had at their rates.
func againstPeers(tables []contrast) (failures, expected float64) {
	for _, table := range tables {
		if table.others.Of > 0 {
			failures += float64(table.group.Count)
			expected += float64(table.group.Of) * table.others.Rate()
		}
	}
	return failures, expected
}

// excused reports whether a runner does as well as the peers that ran on the
// same days, or under the same value of some dimension.
func (a *accused) excused(pool []*accused) bool {
	var peers [][]*execution
	for _, peer := range pool {
		if peer != a {
			peers = append(peers, peer.firsts)
		}
	}
	own := [][]*execution{a.firsts}
	profileOf := func(e *execution) *profile { return e.profile }
	ownByProfile, peersByProfile := tally(own, profileOf), tally(peers, profileOf)
	names := map[string]bool{}
	for s := range ownByProfile {
		for _, one := range s.circumstance.settings {
			names[one.name] = true
		}
	}
	for name := range names {
		if ordinary(byValue(ownByProfile, name), byValue(peersByProfile, name)) {
			return true
		}
	}
	dayOf := func(e *execution) int64 {
		if e.attempt.Started.IsZero() {
			return int64(e.attempt.place / undatedPeriod)
		}
		return e.attempt.Started.Truncate(day).Unix()
	}
	return ordinary(tally(own, dayOf), tally(peers, dayOf))
}

// stratum is a job under some circumstance.
type stratum[C comparable] struct {
	job          *job
	circumstance C
}

func tally[C comparable](runners [][]*execution, circumstance func(*execution) C) map[stratum[C]]*Share {
	shares := map[stratum[C]]*Share{}
	for _, executions := range runners {
		for _, e := range executions {
			entry(shares, stratum[C]{e.job, circumstance(e)}).add(e.failed())
		}
	}
	return shares
}

// byValue merges the profiles that have the same value of one dimension.
func byValue(byProfile map[stratum[*profile]]*Share, name string) map[stratum[string]]*Share {
	shares := map[stratum[string]]*Share{}
	for s, share := range byProfile {
		value, _ := s.circumstance.setting(name)
		sum := entry(shares, stratum[string]{s.job, value})
		*sum = sum.plus(*share)
	}
	return shares
}

func ordinary[C comparable](own, peers map[stratum[C]]*Share) bool {
	var tables []contrast
	failed := 0.0
	for s, share := range own {
		tables, failed = append(tables, contrast{*share, *entry(peers, s)}), failed+float64(share.Count)
	}
	// A sum of floats depends on its order, which a map's must not decide.
	slices.SortFunc(tables, func(a, b contrast) int {
		return cmp.Or(cmp.Compare(a.group.Of, b.group.Of), cmp.Compare(a.others.Rate(), b.others.Rate()))
	})
	failures, expected := againstPeers(tables)
	return failures >= failed/2 && failures < leastExcess*expected
}
