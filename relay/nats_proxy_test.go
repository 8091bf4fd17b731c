package relay

import (
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// A proxy is a slow link to a server on loopback.
type proxy struct {
	url string
	// rate is in bytes a second, for each direction of each connection. 0 is no limit.
	rate, up, down atomic.Int64
	// connections counts them. Those up to muted carry nothing more, and stay open.
	connections, muted atomic.Int64
}

func startProxy(t testing.TB, serverURL string, rate int64) *proxy {
	scheme, target, _ := strings.Cut(serverURL, "://")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	p := &proxy{url: scheme + "://" + listener.Addr().String()}
	p.rate.Store(rate)
	carry := func(number int64, to, from net.Conn, count *atomic.Int64) {
		defer func() { _, _ = to.Close(), from.Close() }()
		buffer, free := make([]byte, 4<<10), time.Now()
		for {
			n, err := from.Read(buffer)
			if p.muted.Load() >= number {
				<-t.Context().Done()
				return
			}
			if rate := p.rate.Load(); rate > 0 {
				if earliest := time.Now().Add(-10 * time.Millisecond); free.Before(earliest) {
					free = earliest // an idle link saves nothing up, beyond what a sleep overshoots
				}
				free = free.Add(time.Duration(n) * time.Second / time.Duration(rate))
				time.Sleep(time.Until(free))
			}
			count.Add(int64(n))
			if _, failed := to.Write(buffer[:n]); failed != nil || err != nil {
				return
			}
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial("tcp", target)
			if err != nil {
				_ = client.Close()
				continue
			}
			number := p.connections.Add(1)
			go carry(number, server, client, &p.up)
			go carry(number, client, server, &p.down)
		}
	}()
	return p
}

// wantAtMost checks the bytes carried since the last call.
func (p *proxy) wantAtMost(t *testing.T, what string, up, down int64) {
	t.Helper()
	if sent, fetched := p.up.Swap(0), p.down.Swap(0); sent > up || fetched > down {
		t.Errorf("%s sent %d bytes and fetched %d; want at most %d and %d", what, sent, fetched, up, down)
	}
}
