// Package metrics counts what a server does, for Prometheus.
package metrics

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/store"
)

// Metrics are one server's. Counters start from zero with its process.
type Metrics struct {
	registry                      *prometheus.Registry
	deliveries, work, workSeconds *prometheus.CounterVec
	verdicts, reruns, results     *prometheus.CounterVec
	answers                       prometheus.Histogram
	quota                         *prometheus.GaugeVec
}

// New returns the metrics of a server on a store.
func New(records *store.Store, now func() time.Time) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(newGauges(records, now), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m := &Metrics{
		registry:    registry,
		deliveries:  counter("mulligan_deliveries_total", "Webhook deliveries, by the status of the answer.", "status"),
		work:        counter("mulligan_work_total", "Goes at a piece of work, by how they ended.", "kind", "ending"),
		workSeconds: counter("mulligan_work_seconds_total", "Time that workers spent.", "kind"),
		verdicts:    counter("mulligan_verdicts_total", "Failed jobs, by verdict.", "verdict"),
		reruns:      counter("mulligan_reruns_total", "Re-runs started, by what caused them.", "cause"),
		results:     counter("mulligan_rerun_results_total", "Re-run jobs that ended: passed, or failed the same or some other way.", "outcome"),
		answers: promauto.With(registry).NewHistogram(prometheus.HistogramOpts{
			Name: "mulligan_delivery_seconds", Help: "Time to answer a webhook delivery.",
		}),
		quota: promauto.With(registry).NewGaugeVec(prometheus.GaugeOpts{
			Name: "mulligan_github_quota_remaining", Help: "API calls left, as of the last one.",
		}, []string{"installation"}),
	}
	m.startAtZero()
	return m
}

// startAtZero creates the series that alerts watch: a rate misses the first
// event of one that begins at 1.
func (m *Metrics) startAtZero() {
	for _, status := range []string{"202", "401", "503"} {
		m.deliveries.WithLabelValues(status)
	}
	for _, verdict := range []ci.Verdict{ci.Infrastructure, ci.Flaky, ci.Base, ci.Persistent, ci.FollowOn, ci.Real, ci.Unknown} {
		m.verdicts.WithLabelValues(string(verdict))
	}
	for _, outcome := range []ci.Outcome{ci.Passed, ci.FailedAgain, ci.FailedOther} {
		m.results.WithLabelValues(string(outcome))
	}
}

// Handler serves the metrics: with no database, all but the queue's.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// Delivery counts an answer to a webhook.
func (m *Metrics) Delivery(status int, took time.Duration) {
	m.deliveries.WithLabelValues(strconv.Itoa(status)).Inc()
	m.answers.Observe(took.Seconds())
}

// Work counts a go at a subject.
func (m *Metrics) Work(kind ci.Kind, ending string, took time.Duration) {
	m.work.WithLabelValues(string(kind), ending).Inc()
	m.workSeconds.WithLabelValues(string(kind)).Add(took.Seconds())
}

// Verdict counts a failed job.
func (m *Metrics) Verdict(verdict ci.Verdict) { m.verdicts.WithLabelValues(string(verdict)).Inc() }

// Rerun counts a re-run that a provider accepted.
func (m *Metrics) Rerun(cause string) { m.reruns.WithLabelValues(cause).Inc() }

// RerunEnded counts how a failed job went the next time.
func (m *Metrics) RerunEnded(outcome ci.Outcome) { m.results.WithLabelValues(string(outcome)).Inc() }

// Quota notes how many calls an installation has left.
func (m *Metrics) Quota(installation int64, remaining int) {
	m.quota.WithLabelValues(strconv.FormatInt(installation, 10)).Set(float64(remaining))
}
