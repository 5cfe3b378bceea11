package stats

import "time"

// Compute returns the report on a history. Its rows point into the history.
func Compute(h History, _ time.Time) Report {
	c := newCalendar(h)
	return Report{Rates: c.total, Days: c.days.inOrder(), Weeks: c.weeks.inOrder()}
}
