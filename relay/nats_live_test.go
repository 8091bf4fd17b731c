package relay

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/testkit/freeport"
	"github.com/tutti/tutti/relay/server"
)

func TestLiveMessagesKeepTheirOrderWithoutJetStream(t *testing.T) {
	t.Parallel()
	const limit = 4096
	address := startForeign(t, natsserver.Options{MaxPayload: limit})
	sender, next := connect(t, address, NATSOptions{}), hear(t, connect(t, address, NATSOptions{}))
	var sent [][]byte
	for range 50 {
		for _, size := range []int{0, 1, limit - 1, limit, 62_000} {
			sent = append(sent, random(size))
			must(t, sender.Send(Topic{1}, []byte("elsewhere")))
			must(t, sender.Send(Topic{}, sent[len(sent)-1]))
		}
	}
	must(t, sender.Close())
	for i, want := range sent {
		if !bytes.Equal(next(), want) {
			t.Fatalf("message %d differs", i)
		}
	}
	if err := sender.Send(Topic{}, nil); !errors.Is(err, errClosed) {
		t.Fatal(err)
	}
}

func TestLargestEnvelopeOnBothPaths(t *testing.T) {
	t.Parallel()
	sweep.Slow(t)
	r := connect(t, startServer(t).URL(), NATSOptions{})
	next, envelope := hear(t, r), random(MaxEnvelopeSize)
	must(t, r.Send(Topic{}, envelope))
	if !bytes.Equal(next(), envelope) {
		t.Fatal("the live message differs")
	}
	must(t, r.Publish(t.Context(), Topic{}, envelope))
	wantOnly(t, subscribe(t, another(t, r)), envelope)
}

func TestPatientRelayOutlastsItsServer(t *testing.T) {
	t.Parallel()
	config := server.Config{Listen: freeport.Address(t).String()}
	r := connect(t, "nats://"+config.Listen, NATSOptions{Patient: true})
	next := hear(t, r)
	for range 2 {
		eventually(t, "no connection", func() bool { return !r.Connected() })
		message := random(2 << 20)
		must(t, r.Send(Topic{}, message))
		s := start(t, config)
		if !bytes.Equal(next(), message) || !r.Connected() {
			t.Fatal("the message differs, or came without a connection")
		}
		s.Close()
	}
}

func TestBacklogIsBounded(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	r := connect(t, s.URL(), NATSOptions{})
	s.Close()
	eventually(t, "no connection", func() bool { return !r.Connected() })
	message := make([]byte, 1<<20)
	for range backlog >> 20 {
		must(t, r.Send(Topic{}, message))
	}
	if err := r.Send(Topic{}, message); !errors.Is(err, ErrBacklog) {
		t.Fatal(err)
	}
	if err := r.Send(Topic{}, make([]byte, MaxEnvelopeSize+1)); !errors.Is(err, ErrTooLarge) {
		t.Fatal(err)
	}
}

func TestSlowListenerLosesMessagesAndRecovers(t *testing.T) {
	t.Parallel()
	r := connect(t, startServer(t).URL(), NATSOptions{})
	const sent = pendingMessages + 1000
	var count, last atomic.Uint32
	release := make(chan struct{})
	stop, err := r.Listen(Topic{}, func(message []byte) {
		<-release
		count.Add(1)
		last.Store(binary.BigEndian.Uint32(message))
	})
	must(t, err)
	defer stop()
	for i := range uint32(sent) {
		must(t, r.Send(Topic{}, binary.BigEndian.AppendUint32(nil, i)))
	}
	eventually(t, "an empty outbox", r.outbox.empty)
	must(t, r.session.Load().Flush())
	close(release)
	eventually(t, "the waiting messages", func() bool { return count.Load() >= pendingMessages })
	must(t, r.Send(Topic{}, binary.BigEndian.AppendUint32(nil, sent)))
	eventually(t, "a later message", func() bool { return last.Load() == sent })
	if count.Load() > pendingMessages+2 {
		t.Fatalf("%d messages were kept", count.Load())
	}
}

func TestStoppedListenerLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	r := connect(t, startServer(t).URL(), NATSOptions{})
	stop, err := r.Listen(Topic{}, func([]byte) { t.Error("delivered after stop") })
	must(t, err)
	stop()
	must(t, r.Send(Topic{}, nil))
	eventually(t, "no subscription", func() bool { return r.session.Load().NumSubscriptions() == 0 })
}

// BenchmarkLive counts the sender, the server and the listener, with 64 messages in flight.
func BenchmarkLive(b *testing.B) {
	for _, size := range []int{256, 62_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			address, message, window := startServer(b).URL(), random(size), make(chan struct{}, 64)
			sender := connect(b, address, NATSOptions{})
			_, err := connect(b, address, NATSOptions{}).Listen(Topic{}, func([]byte) { <-window })
			must(b, err)
			b.SetBytes(int64(size))
			for b.Loop() {
				window <- struct{}{}
				if err := sender.Send(Topic{}, message); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
