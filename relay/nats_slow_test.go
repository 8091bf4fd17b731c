package relay

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
)

// chatter is room for requests, heads and pings.
const chatter = 40 << 10

func TestSlowLinkCarriesAnEnvelopeOnce(t *testing.T) {
	t.Parallel()
	// A part is on the wire for longer than the server has to answer.
	const size = partSize
	p := startProxy(t, startForeign(t, natsserver.Options{JetStream: true}), 2*partSize)
	options, envelope := NATSOptions{tuning: tuning{patience: 400 * time.Millisecond}}, random(size)
	must(t, connect(t, p.url, options).Publish(t.Context(), Topic{}, envelope))
	p.wantAtMost(t, "publishing", size+chatter, chatter)
	wantOnly(t, subscribe(t, connect(t, p.url, options)), envelope)
	p.wantAtMost(t, "reading", chatter, size*4/3+chatter)
}

func TestLiveBacklogOutlastsTheSilenceAllowed(t *testing.T) {
	t.Parallel()
	const size, silence = 1 << 20, time.Second
	s := startServer(t)
	p := startProxy(t, s.URL(), size*2/3)
	options, message := NATSOptions{tuning: tuning{silence: silence}}, random(size)
	sender, next := connect(t, p.url, options), hear(t, connect(t, p.url, options))
	must(t, sender.Send(Topic{}, message))
	eventually(t, "the message, or a lost connection", func() bool { return p.down.Load() > size || p.connections.Load() > 2 })
	if p.connections.Load() > 2 || !bytes.Equal(next(), message) {
		t.Fatal("a connection was dropped, or the message differs")
	}
}

func TestSilentServerIsLeft(t *testing.T) {
	t.Parallel()
	p := startProxy(t, startServer(t).URL(), 0)
	r := connect(t, p.url, NATSOptions{tuning: tuning{silence: 200 * time.Millisecond}})
	publish(t, r, "before")
	p.muted.Store(p.connections.Load())
	published := make(chan error, 1)
	go func() { published <- r.Publish(t.Context(), Topic{}, []byte("during")) }()
	eventually(t, "a new connection", func() bool { return p.connections.Load() > p.muted.Load() })
	must(t, <-published)
	wantDrain(t, subscribe(t, r), "before", "during")
}

func TestLinkFailsOnlyWhenNothingMoves(t *testing.T) {
	t.Parallel()
	const moving, pause = 10, silenceAllowed - 2*time.Second
	for name, c := range map[string]struct {
		near, far func(io.ReadWriter, []byte) (int, error)
		uploading int64
		want      time.Duration
	}{
		"read":                {readFull, io.ReadWriter.Write, 0, silenceAllowed},
		"write":               {io.ReadWriter.Write, readFull, 0, silenceAllowed},
		"read during a part":  {readFull, io.ReadWriter.Write, partSize, 24 * time.Second},
		"write during a part": {io.ReadWriter.Write, readFull, partSize, 24 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			near, far := net.Pipe()
			l := &link{Conn: near, silence: silenceAllowed, uploading: new(atomic.Int64)}
			l.uploading.Store(c.uploading)
			go func() {
				for range moving {
					time.Sleep(pause)
					_, _ = c.far(far, []byte{0})
				}
			}()
			began := time.Now()
			n, err := c.near(l, make([]byte, moving+1))
			if waited := time.Since(began) - moving*pause; n != moving || !errors.Is(err, errSilent) || waited < c.want || waited > c.want+time.Second {
				t.Errorf("%s: %d bytes, then %v after %v", name, n, err, waited)
			}
		})
	}
}

func TestLinkEndsWithOrWithoutTheHandshakesDeadline(t *testing.T) {
	t.Parallel()
	for lifted, want := range map[bool]time.Duration{false: dialTimeout, true: silenceAllowed} {
		synctest.Test(t, func(t *testing.T) {
			near, _ := net.Pipe()
			l, began := &link{Conn: near, silence: silenceAllowed, uploading: new(atomic.Int64)}, time.Now()
			must(t, l.SetDeadline(began.Add(dialTimeout)))
			if lifted {
				time.AfterFunc(time.Millisecond, func() { _ = l.SetDeadline(time.Time{}) })
			}
			if _, err := l.Read(make([]byte, 1)); !errors.Is(err, errSilent) || time.Since(began) != want {
				t.Errorf("%v after %v, want %v", err, time.Since(began), want)
			}
		})
	}
}

func readFull(r io.ReadWriter, p []byte) (int, error) { return io.ReadFull(r, p) }

// BenchmarkSlowLink carries a payload as a signature does: the requester publishes it and
// reads its topic, and an approver reads that twice. The bandwidth demands one trip up and one down.
func BenchmarkSlowLink(b *testing.B) {
	for _, c := range []struct{ size, bits int64 }{{600_000, 500_000}, {2_000_000, 2_000_000}} {
		b.Run(fmt.Sprintf("%dkB_at_%dkbit", c.size/1000, c.bits/1000), func(b *testing.B) {
			p := startProxy(b, startServer(b).URL(), c.bits/8)
			for b.Loop() {
				topic, requester, approver := Topic(random(len(Topic{}))), connect(b, p.url, NATSOptions{}), connect(b, p.url, NATSOptions{})
				must(b, requester.Publish(b.Context(), topic, random(int(c.size))))
				for _, reader := range []Relay{requester, approver, approver} {
					inbox, err := reader.Subscribe(b.Context(), topic)
					must(b, err)
					arrived := 0
					if must(b, inbox.Drain(b.Context(), func(envelope []byte) { arrived += len(envelope) })); arrived != int(c.size) {
						b.Fatalf("%d bytes arrived", arrived)
					}
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/(2*8*float64(c.size)/float64(c.bits)), "x-demand")
		})
	}
}
