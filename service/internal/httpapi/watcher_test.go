package httpapi

import (
	"context"
	"math/big"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/service/internal/clerk"
	"github.com/tutti/tutti/service/internal/node"
	"github.com/tutti/tutti/service/internal/policy"
)

type watchedNode struct {
	status node.Status
	usage  []policy.Usage
	looks  int
}

func (n *watchedNode) Status() node.Status {
	n.looks++
	return n.status
}

func (n *watchedNode) Usage(context.Context) ([]policy.Usage, error) { return n.usage, nil }

func TestAScrapeLooksOnceAndShowsNoAmount(t *testing.T) {
	limit := func(rule string, amount, used int64) policy.Usage {
		return policy.Usage{Rule: rule, Asset: "coin", Per: 30 * 24 * time.Hour, Amount: big.NewInt(amount), Used: big.NewInt(used)}
	}
	n := &watchedNode{
		status: node.Status{Status: clerk.Status{IsForked: true, Held: 2, Skew: 1500 * time.Millisecond, Lag: time.Minute}, FailedWrites: 3},
		usage: []policy.Usage{
			limit("fine", 1_000_000, 123_456), limit("unused", 7, 0), limit("passed", 5, 9), limit("zero", 0, 0), limit("twins", 100, 30), limit("twins", 200, 30),
		},
	}
	m := NewMetrics()
	m.registry.MustRegister(watcher{n})
	scrape := func() string {
		page := httptest.NewRecorder()
		m.handler().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		return page.Body.String()
	}
	page := scrape()
	for _, want := range []string{
		`tutti_limit_headroom_ratio{asset="coin",per_seconds="2592000",rule="fine"} 0.87`, `rule="unused"} 1`, `rule="passed"} 0`, `rule="zero"} 0`, `rule="twins"} 0.7`,
		"tutti_forked 1", "tutti_held 2", "tutti_clock_skew_seconds 1.5", "tutti_books_lag_seconds 60", "tutti_failed_writes_total 3", "tutti_catching_up 0",
	} {
		if !strings.Contains(page, want+"\n") {
			t.Errorf("the metrics lack %s", want)
		}
	}
	if n.looks != 1 {
		t.Errorf("%d looks", n.looks)
	}
	n.status.IsCatchingUp = true
	if page := scrape(); strings.Contains(page, "headroom") || !strings.Contains(page, "tutti_catching_up 1\n") {
		t.Error(page)
	}
}
