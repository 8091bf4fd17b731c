package httpapi

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/node"
)

// Metrics are one service's. No label holds text that a caller chose.
type Metrics struct {
	registry           *prometheus.Registry
	requests, attempts *prometheus.CounterVec
	latency            prometheus.Histogram

	failedReloads, lostNotices prometheus.Counter
	lastReloadFailed           prometheus.Gauge
}

// NewMetrics comes before the node, which reports its attempts.
func NewMetrics() *Metrics {
	m := &Metrics{
		registry: prometheus.NewRegistry(),
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "tutti_requests_total", Help: "Calls for a signature, by state or error code."}, []string{"outcome"}),
		attempts: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "tutti_attempts_total", Help: "Signing runs that this node has led."}, []string{"scheme", "outcome"}),
		latency: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "tutti_request_seconds", Help: "Time from a call to its signature.", Buckets: prometheus.ExponentialBuckets(0.001, 2, 15),
		}),
		failedReloads:    prometheus.NewCounter(prometheus.CounterOpts{Name: "tutti_failed_reloads_total", Help: "Reloads that left the old rules in force."}),
		lastReloadFailed: prometheus.NewGauge(prometheus.GaugeOpts{Name: "tutti_last_reload_failed", Help: "1 from a failed reload until one succeeds."}),
		lostNotices:      prometheus.NewCounter(prometheus.CounterOpts{Name: "tutti_lost_notices_total", Help: "Held requests that the webhook could not announce."}),
	}
	m.registry.MustRegister(m.failedReloads, m.lastReloadFailed, m.lostNotices)
	m.registry.MustRegister(m.requests, m.attempts, m.latency, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// Attempt is a [node.Config.OnAttempt].
func (m *Metrics) Attempt(scheme, outcome string) { m.attempts.WithLabelValues(scheme, outcome).Inc() }

func (m *Metrics) request(outcome string, took time.Duration) {
	if m.requests.WithLabelValues(outcome).Inc(); outcome == string(api.StateSigned) {
		m.latency.Observe(took.Seconds())
	}
}

// Reloaded hears of each reload.
func (m *Metrics) Reloaded(hasFailed bool) {
	if m.lastReloadFailed.Set(oneIf[hasFailed]); hasFailed {
		m.failedReloads.Inc()
	}
}

// LostNotice hears of each that the webhook gives up.
func (m *Metrics) LostNotice() { m.lostNotices.Inc() }

func (m *Metrics) watch(n *node.Node) { m.registry.MustRegister(watcher{n}) }

func (m *Metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}
