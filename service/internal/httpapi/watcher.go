package httpapi

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tutti/tutti/service/internal/node"
	"github.com/tutti/tutti/service/internal/policy"
)

// usagePatience is how long a scrape waits for the limits, before it goes without them.
const usagePatience = time.Second

// A watcher makes the metrics that a node knows, from one look at it.
type watcher struct {
	node interface {
		Status() node.Status
		Usage(context.Context) ([]policy.Usage, error)
	}
}

var oneIf = map[bool]float64{true: 1}

var headroomMetric = prometheus.NewDesc("tutti_limit_headroom_ratio",
	"The unused share of a limit, rounded down to a hundredth. It is absent while the signer catches up.", []string{"rule", "asset", "per_seconds"}, nil)

// Describe says nothing, since the limits change at a reload.
func (watcher) Describe(chan<- *prometheus.Desc) {}

func (w watcher) Collect(out chan<- prometheus.Metric) {
	s := w.node.Status()
	emit := func(kind prometheus.ValueType, name, help string, value float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), kind, value)
	}
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
	emit(gauge, "tutti_peers_up", "Peers that answer.", float64(len(s.Up)))
	emit(gauge, "tutti_peers_missing", "Peers that do not.", float64(len(s.Missing)))
	emit(gauge, "tutti_in_flight", "Requests that this node leads now.", float64(s.InFlight))
	emit(gauge, "tutti_held", "Requests for which this signer waits for a person.", float64(s.Held))
	emit(gauge, "tutti_presignatures", "Presignatures in stock.", float64(s.Presignatures))
	emit(gauge, "tutti_ready", "1 if /readyz names no trouble.", oneIf[s.Ready])
	emit(gauge, "tutti_catching_up", "1 while this signer's books may lack something.", oneIf[s.IsCatchingUp])
	emit(gauge, "tutti_forked", "1 if this signer's log differs from a peer's.", oneIf[s.IsForked])
	emit(gauge, "tutti_clock_skew_seconds", "The furthest that a peer's clock is from this signer's.", s.Skew.Seconds())
	emit(gauge, "tutti_books_lag_seconds", "How far the time of the books is behind this signer's clock.", s.Lag.Seconds())
	emit(counter, "tutti_failed_writes_total", "Failed tries to write the ledger or the audit log.", float64(s.FailedWrites))
	if !s.IsCatchingUp {
		w.collectHeadroom(out)
	}
}

func (w watcher) collectHeadroom(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), usagePatience)
	defer cancel()
	usage, _ := w.node.Usage(ctx) // tutti_ready shows a node that cannot count
	least := map[[3]string]float64{}
	for _, u := range usage {
		labels := [3]string{u.Rule, u.Asset, fmt.Sprintf("%.10g", u.Per.Seconds())}
		if other, isTwin := least[labels]; !isTwin || headroom(u) < other {
			least[labels] = headroom(u)
		}
	}
	for labels, ratio := range least {
		if metric, err := prometheus.NewConstMetric(headroomMetric, prometheus.GaugeValue, ratio, labels[:]...); err == nil {
			out <- metric
		}
	}
}

// headroom is coarse because anyone may read it. With exact ratios, one known payment would give away the amounts of all others.
func headroom(u policy.Usage) float64 {
	if u.Used.Cmp(u.Amount) >= 0 {
		return 0
	}
	amount, _ := u.Amount.Float64()
	used, _ := u.Used.Float64()
	return max(100-math.Ceil(100*used/amount), 0) / 100
}
