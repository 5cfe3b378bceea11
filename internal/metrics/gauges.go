package metrics

import (
	"context"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/mulligan-ci/mulligan/internal/store"
)

const scrapeTimeout = 3 * time.Second

// State is what the gauges show.
type State struct {
	Store  *store.Store
	Now    func() time.Time
	Quotas func() map[int64]int // calls left, by installation
}

type gauges struct {
	State
	up, depth, age, quota *prometheus.Desc
}

func newGauges(state State) gauges {
	return gauges{
		State: state,
		up:    prometheus.NewDesc("mulligan_database_up", "Whether the database answered this scrape.", nil, nil),
		depth: prometheus.NewDesc("mulligan_queue_depth", "Pieces of work, on all replicas.", []string{"state"}, nil),
		age:   prometheus.NewDesc("mulligan_queue_age_seconds", "How long the oldest due work has waited.", nil, nil),
		quota: prometheus.NewDesc("mulligan_github_quota_remaining", "API calls left, as of the last one.", []string{"installation"}, nil),
	}
}

func (g gauges) Describe(into chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{g.up, g.depth, g.age, g.quota} {
		into <- desc
	}
}

func (g gauges) Collect(into chan<- prometheus.Metric) {
	set := func(desc *prometheus.Desc, value float64, labels ...string) {
		into <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	for installation, left := range g.Quotas() {
		set(g.quota, float64(left), strconv.FormatInt(installation, 10))
	}
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	now := g.Now()
	backlog, err := g.Store.Backlog(ctx, now)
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
