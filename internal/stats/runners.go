package stats

import (
	"cmp"
	"slices"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// machine is a named runner with the executions that speak for or against it.
type machine struct {
	Runner
	hosted     bool
	executions []*execution // of jobs whose passes name their runner
}

// runners returns the record of each named runner, with a status for those
// that the evidence points to.
func (ev *evidence) runners(failures []*occurrences) []Runner {
	counted := ev.passesNameRunners()
	byName := map[string]*machine{}
	var machines []*machine
	totals := make([]Share, len(ev.jobs))
	for i := range ev.executions {
		e := &ev.executions[i]
		if e.Runner == "" || !e.decided() || e.Verdict == ci.Base {
			continue
		}
		name := e.Runner
		if e.Hosted {
			name = ""
		}
		m := entry(byName, name)
		if m.Own.Of == 0 {
			m.Name, m.hosted, machines = name, e.Hosted, append(machines, m)
		}
		m.Own.add(e.failed())
		if e.failed() {
			m.Last = e.sighting()
		}
		// A job may have been aborted for reasons that are none of the runner's.
		if counted[e.job.place] && (e.Result != ci.Aborted || e.Verdict.Transient()) {
			m.executions = append(m.executions, e)
			totals[e.job.place].add(e.failed())
		}
	}
	noteCommonest(failures, byName)
	suspect(failures, counted, byName)
	blame(machines, len(ev.jobs), ev.echoes())

	var all []Runner
	for _, m := range machines {
		if m.hosted || (m.Own == Share{0, 1}) { // a name seen once is a throwaway's too
			continue
		}
		m.compareWith(totals)
		all = append(all, m.Runner)
	}
	rank := map[Status]int{Blamed: 2, Suspect: 1}
	slices.SortFunc(all, func(a, b Runner) int {
		return cmp.Or(cmp.Compare(rank[b.Status], rank[a.Status]), cmp.Compare(b.Own.Count, a.Own.Count), cmp.Compare(a.Name, b.Name))
	})
	return all
}

// compareWith fills in the peers' record. Where there is one to compare with,
// the runner's own leaves out failures that have no denominator.
func (m *machine) compareWith(totals []Share) {
	var own Share
	jobs := map[*job]bool{}
	for _, e := range m.executions {
		own.add(e.failed())
		if !jobs[e.job] {
			jobs[e.job], m.Peers = true, m.Peers.plus(totals[e.job.place])
		}
	}
	m.Peers = m.Peers.minus(own)
	if m.Uncounted = own.Of == 0 || m.Status == Suspect; !m.Uncounted {
		m.Own = own
	}
}

// passesNameRunners says for each job whether its runners have denominators.
// One that never passed is taken to be like the others of its provider.
func (ev *evidence) passesNameRunners() []bool {
	named := make([]Share, len(ev.jobs))
	byProvider := map[string]*Share{}
	for i := range ev.executions {
		if e := &ev.executions[i]; e.passed() {
			named[e.job.place].add(e.Runner != "")
			entry(byProvider, e.attempt.Provider).add(e.Runner != "")
		}
	}
	counted := make([]bool, len(ev.jobs))
	for i, j := range ev.jobs {
		run := j.executions[0].attempt
		share := cmp.Or(named[i], *entry(byProvider, run.Provider))
		counted[i] = share.Rate() > 0.5 || (share.Of == 0 && run.Observed())
	}
	return counted
}

func noteCommonest(failures []*occurrences, machines map[string]*machine) {
	most := map[string]int{}
	for _, o := range failures {
		counts := map[string]int{}
		for _, e := range o.hits {
			counts[e.Runner]++
			if m := machines[e.Runner]; m != nil && counts[e.Runner] > most[e.Runner] {
				most[e.Runner], m.Failure = counts[e.Runner], o.Name
			}
		}
	}
}

// suspect applies the rule for failures with no denominator: one failure struck
// a runner in two more runs than it struck all the others together.
func suspect(failures []*occurrences, counted []bool, machines map[string]*machine) {
	type visit struct {
		runner string
		chain  int
	}
	for _, o := range failures {
		if o.chains < 2 {
			continue
		}
		visits, runs := map[visit]bool{}, map[string]int{}
		for _, e := range o.hits {
			if v := (visit{e.Runner, e.attempt.chain}); e.Runner != "" && !counted[e.job.place] && !visits[v] {
				visits[v] = true
				runs[e.Runner]++
			}
		}
		for name, here := range runs {
			m, elsewhere := machines[name], len(visits)-here
			if m != nil && here-elsewhere >= 2 && here-elsewhere > m.Here-m.Elsewhere {
				m.Status, m.Failure, m.Here, m.Elsewhere = Suspect, o.Name, here, elsewhere
			}
		}
	}
}
