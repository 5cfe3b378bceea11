package web

import "time"

const (
	week     = 7 * day
	maxDays  = 92
	maxWeeks = 156
)

// timeline is a chart's horizontal axis: a row of days, or of weeks, in UTC.
type timeline struct {
	first time.Time
	step  time.Duration
	slots int
}

func newTimeline(from, to time.Time) timeline {
	step := day
	if to.Sub(from) > maxDays*day {
		step = week // the zero time is a Monday's midnight, so weeks begin then
	}
	last := to.UTC().Truncate(step)
	slots := min(int(last.Sub(from.Truncate(step))/step)+1, maxWeeks)
	return timeline{last.Add(-time.Duration(slots-1) * step), step, slots}
}

// slot returns the place of a time, and whether it is on the axis.
func (t timeline) slot(at time.Time) (int, bool) {
	slot := int(at.Sub(t.first) / t.step)
	return slot, !at.Before(t.first) && slot < t.slots
}

func (t timeline) start(slot int) time.Time { return t.first.Add(time.Duration(slot) * t.step) }

// x returns how far along the axis a place is; 0.5 is the first slot's middle.
func (t timeline) x(place float64) float64 { return place / float64(t.slots) }

// column returns the left edge and the width of a slot's bar.
func (t timeline) column(slot int) (x, width float64) {
	width = min(t.x(0.7), 0.08)
	return t.x(float64(slot)+0.5) - width/2, width
}

func (t timeline) unit() string {
	if t.step == week {
		return "week"
	}
	return "day"
}

func (t timeline) name(slot int) string {
	if t.step == week {
		return "Week of " + date(t.start(slot))
	}
	return t.start(slot).Format("Mon ") + date(t.start(slot))
}

// ticks returns at most five dates, which is what a phone has room for.
func (t timeline) ticks() []tick {
	layout := "2 Jan"
	if t.slots > 52 && t.step == week {
		layout = "Jan 2006"
	}
	every := (t.slots + 4) / 5
	var all []tick
	for slot := (t.slots - 1) % every; slot < t.slots; slot += every {
		all = append(all, tick{t.x(float64(slot) + 0.5), t.start(slot).Format(layout)})
	}
	return all
}
