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
	}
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

func (m *Metrics) watch(n *node.Node) {
	gauge := func(name, help string, of func(node.Status) int) {
		m.registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(of(n.Status())) }))
	}
	gauge("tutti_peers_up", "Peers that answer.", func(s node.Status) int { return len(s.Up) })
	gauge("tutti_peers_missing", "Peers that do not.", func(s node.Status) int { return len(s.Missing) })
	gauge("tutti_in_flight", "Requests that this node leads now.", func(s node.Status) int { return s.InFlight })
	gauge("tutti_presignatures", "Presignatures in stock.", func(s node.Status) int { return s.Presignatures })
	gauge("tutti_ready", "1 if the relay and enough peers are up.", func(s node.Status) int { return map[bool]int{true: 1}[s.Ready] })
}

func (m *Metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}
