package relay

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/testkit/freeport"
	"github.com/tutti/tutti/relay/internal/chunk"
	"github.com/tutti/tutti/relay/server"
)

func TestRepublishingDoesNotGrowTheStream(t *testing.T) {
	t.Parallel()
	r := connect(t, startServer(t).URL(), NATSOptions{})
	large := string(random(1 << 20))
	publish(t, r, "small", large)
	before := lastSequence(t, r)
	publish(t, r, "small", large, "small")
	publish(t, another(t, r), "small", large)
	if after := lastSequence(t, r); after != before {
		t.Fatalf("%d messages became %d", before, after)
	}
}

func TestEnvelopesExpireUnlessRenewed(t *testing.T) {
	t.Parallel()
	const retention = 2 * time.Second
	r := connect(t, startForeign(t, natsserver.Options{JetStream: true, MaxPayload: 1024}), NATSOptions{Retention: retention})
	renewed := strings.Repeat("renewed", 200)
	publish(t, r, renewed, "forgotten")
	eventually(t, "the expiry", func() bool {
		time.Sleep(retention / 10)
		publish(t, r, renewed)
		count := 0
		must(t, subscribe(t, r).Drain(t.Context(), func([]byte) { count++ }))
		return count < 2
	})
	wantDrain(t, subscribe(t, another(t, r)), renewed)
}

func TestFullStreamRefusesAndForgetsNothing(t *testing.T) {
	t.Parallel()
	r := connect(t, startServer(t).URL(), NATSOptions{MaxBytes: 4096})
	publish(t, r, "first")
	if err := r.Publish(t.Context(), Topic{}, random(4000)); err == nil || !strings.Contains(err.Error(), "is full") || !strings.Contains(err.Error(), "tutti relay enlarge") {
		t.Fatal(err)
	}
	wantDrain(t, subscribe(t, r), "first")
}

func TestForgedFramesHideNoStoredEnvelope(t *testing.T) {
	t.Parallel()
	r := connect(t, startForeign(t, natsserver.Options{JetStream: true, MaxPayload: 1024}), NATSOptions{})
	lastSequence(t, r) // makes the stream
	envelope := random(2000)
	chunks, other := chunk.Split(envelope, 512, 512, chunk.Hash{}), chunk.Split(random(2000), 512, 512, chunk.Hash{})
	forge := func() {
		put := func(prefix string, id chunk.Hash, frame []byte) {
			_, err := caller{r.session.Load(), time.Minute}.ask(t.Context(), storedSubject(prefix, Topic{}, id), frame)
			must(t, err)
		}
		for i, c := range chunks {
			altered := c.Frame()
			altered[len(altered)-1]++
			for _, frame := range [][]byte{nil, altered, other[i].Frame()} {
				put(partSubjects, c.ID(), frame)
				put(headSubjects, c.ID(), frame)
			}
			put(headSubjects, c.ID(), c.Frame())
		}
	}
	inbox := subscribe(t, another(t, r))
	forge()
	wantDrain(t, inbox)
	must(t, r.Publish(t.Context(), Topic{}, envelope))
	forge()
	wantOnly(t, inbox, envelope)
	wantOnly(t, subscribe(t, another(t, r)), envelope)
}

func TestCallsOutlastARestart(t *testing.T) {
	t.Parallel()
	for name, dir := range map[string]string{"store kept": t.TempDir(), "store lost": ""} {
		t.Run(name, func(t *testing.T) {
			config := server.Config{Listen: freeport.Address(t).String(), Dir: dir}
			s := start(t, config)
			r := connect(t, s.URL(), NATSOptions{})
			inbox := subscribe(t, r)
			publish(t, r, "before")
			wantDrain(t, inbox, "before")
			s.Close()

			brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer cancel()
			for _, err := range []error{r.Publish(brief, Topic{}, nil), inbox.Drain(brief, nil)} {
				if !errors.Is(err, context.DeadlineExceeded) {
					t.Fatal(err)
				}
			}
			published := make(chan error)
			go func() { published <- r.Publish(t.Context(), Topic{}, []byte("during")) }()
			start(t, config)
			must(t, <-published)
			wantDrain(t, inbox, "during")
			if dir != "" {
				wantDrain(t, subscribe(t, r), "before", "during")
			}
		})
	}
}

func TestClusterLosesItsLeader(t *testing.T) {
	t.Parallel()
	sweep.Slow(t)
	cert, key := selfSigned(t)
	routes := []string{freeport.Address(t).String(), freeport.Address(t).String(), freeport.Address(t).String()}
	servers, urls := map[string]*server.Server{}, []string{}
	for i, name := range []string{"one", "two", "three"} {
		servers[name] = start(t, server.Config{
			Dir: t.TempDir(), CertFile: cert, KeyFile: key, Token: "clients",
			Cluster: server.Cluster{ServerName: name, Listen: routes[i], Routes: routes, Secret: "servers", CAFile: cert},
		})
		urls = append(urls, servers[name].URL())
	}
	options := NATSOptions{CAFile: cert, Token: "clients"}
	// Among these, some are likely to be on the server that goes.
	var members []*natsRelay
	var inboxes []Inbox
	for i := range 6 {
		members = append(members, connect(t, strings.Join(urls, ","), options))
		inboxes = append(inboxes, subscribe(t, members[i]))
	}
	large := random(2 << 20)
	must(t, members[0].Publish(t.Context(), Topic{}, large))
	wantOnly(t, inboxes[0], large)
	info, err := members[0].streamInfo(t.Context())
	must(t, err)
	servers[info.Cluster.Leader].Close()

	for _, inbox := range inboxes[1:] {
		wantOnly(t, inbox, large)
	}
	for _, member := range members {
		envelope := random(100)
		must(t, member.Publish(t.Context(), Topic{}, envelope))
		for _, inbox := range inboxes {
			wantOnly(t, inbox, envelope)
		}
	}
}
