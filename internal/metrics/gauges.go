package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/mulligan-ci/mulligan/internal/store"
)

const scrapeTimeout = 3 * time.Second

// gauges read the queue's state from the database at each scrape.
type gauges struct {
	store          *store.Store
	now            func() time.Time
	up, depth, age *prometheus.Desc
}

func newGauges(records *store.Store, now func() time.Time) gauges {
	return gauges{
		store: records,
		now:   now,
		up:    prometheus.NewDesc("mulligan_database_up", "Whether the database answered this scrape.", nil, nil),
		depth: prometheus.NewDesc("mulligan_queue_depth", "Pieces of work, on all replicas.", []string{"state"}, nil),
		age:   prometheus.NewDesc("mulligan_queue_age_seconds", "How long the oldest due work has waited.", nil, nil),
	}
}

func (g gauges) Describe(into chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{g.up, g.depth, g.age} {
		into <- desc
	}
}

func (g gauges) Collect(into chan<- prometheus.Metric) {
	set := func(desc *prometheus.Desc, value float64, labels ...string) {
		into <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	now := g.now()
	backlog, err := g.store.Backlog(ctx, now)
	if err != nil {
		set(g.up, 0)
		return
	}
	set(g.up, 1)
	set(g.depth, float64(backlog.Due), "due")
	set(g.depth, float64(backlog.Working), "working")
	set(g.depth, float64(backlog.Retrying), "retrying")
	set(g.depth, float64(backlog.SetAside), "set_aside")
	var waited time.Duration
	if backlog.Due > 0 {
		waited = now.Sub(backlog.Next)
	}
	set(g.age, waited.Seconds())
}
