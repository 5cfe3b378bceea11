package stats

import (
	"cmp"
	"slices"
	"time"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

type record struct {
	Signature
	pulls map[int]bool
}

// signatures returns the record of each signature that was hit.
func (ev *evidence) signatures(h History, costs map[string]*cost, now time.Time) []Signature {
	// The windows move once an hour, or the umbrella would be edited every minute.
	hour := now.Truncate(time.Hour)
	records := map[string]*record{}
	for _, hit := range h.EarlierHits {
		entry(records, hit.Signature).add(hit, hour)
	}
	for i := range ev.executions {
		e := &ev.executions[i]
		for f := range e.distinct(func(f *ci.PastFailure) string { return f.Signature }) {
			if f.Signature == "" {
				continue
			}
			r, seen := entry(records, f.Signature), e.sighting()
			r.add(ci.Hit{Signature: f.Signature, At: seen.At, Pull: e.attempt.Pull, Outcome: e.outcome(f)}, hour)
			r.Verdict, r.Example = f.Verdict, cmp.Or(f.Text, r.Example)
			if !seen.At.Before(r.Last.At) {
				r.Last = seen
			}
		}
	}
	for _, known := range h.Signatures {
		if r := records[known.ID]; r != nil {
			r.Signature.Signature = known
		}
	}
	var all []Signature
	for id, r := range records {
		r.ID, r.Pulls = id, len(r.pulls)
		if c := costs[id]; c != nil {
			r.Lost, r.Waiting = c.lost, c.waiting
		}
		all = append(all, r.Signature)
	}
	slices.SortFunc(all, func(a, b Signature) int {
		return cmp.Or(cmp.Compare(b.Lost, a.Lost), cmp.Compare(b.Waiting, a.Waiting), cmp.Compare(b.Hits, a.Hits), cmp.Compare(a.ID, b.ID))
	})
	return all
}

func (r *record) add(hit ci.Hit, now time.Time) {
	r.Hits++
	r.Reruns.addRerun(hit.Outcome)
	if hit.Pull != 0 {
		if r.pulls == nil {
			r.pulls = map[int]bool{}
		}
		r.pulls[hit.Pull] = true
	}
	if hit.At.After(r.Last.At) {
		r.Last = Sighting{At: hit.At}
	}
	age := now.Sub(hit.At)
	if age <= day {
		r.Day++
	}
	if age <= week {
		r.Week++
	}
	if age <= 30*day {
		r.Month++
	}
}
