package keymaker

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/testkit/clitest"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/relay"
	"github.com/tutti/tutti/relay/server"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/audit"
	"github.com/tutti/tutti/service/internal/auth"
	"github.com/tutti/tutti/service/internal/keyring"
	"github.com/tutti/tutti/service/internal/peers"
)

const (
	alice, bob, carol = 0, 1, 2
	scheme            = "frost-ed25519"
	// shortWait is for one that a test must sit out.
	shortWait = 500 * time.Millisecond
)

// A group is three signers who share the key "hot", 2 of 3. Alice hosts.
type group struct {
	*clitest.Stage
	relay   relay.Live
	key     ed25519.PrivateKey
	rule    Rule
	pace    pace
	signers [3]*signer
}

type signer struct {
	home  *home.Home
	maker atomic.Pointer[Maker]
	// script, if set, answers the peers in place of the maker.
	script atomic.Pointer[func(*question) *report]
	// publishing, if set, sees each envelope first, and may keep it from the relay.
	publishing atomic.Pointer[func(ctx context.Context, envelope []byte) (passes bool)]
	isFrozen   atomic.Bool

	mu      sync.Mutex
	entries []audit.Entry
}

func newGroup(t testing.TB) *group {
	g := &group{Stage: clitest.New(t), rule: Rule{
		Name: "customers", Callers: []string{"backend"}, Keys: []string{"c-*"}, Like: "hot", MaxKeys: 100,
		Schemes: []string{scheme, "frost-bip340", "cggmp24", "musig2"}, Purposes: []payload.Purpose{member.PurposeMessage, member.PurposeSolana},
	}}
	g.pace = usualPace
	g.pace.confirmations, g.pace.linger = shortWait, 20*time.Millisecond
	hosted, err := server.Start(server.Config{Listen: "127.0.0.1:0"})
	g.Check(err)
	t.Cleanup(hosted.Close)
	g.relay, err = relay.OpenNATS(hosted.URL(), relay.NATSOptions{})
	g.Check(err)
	t.Cleanup(func() { g.Check(g.relay.Close()) })
	_, g.key, _ = ed25519.GenerateKey(nil)
	for i, m := range g.CreateKey(member.KeySpec{Name: "hot", Scheme: scheme, Members: 3, Threshold: 2}, member.Options{Relay: g.relay}) {
		g.signers[i] = &signer{home: (*home.Home)(m)}
	}
	return g
}

func startGroup(t *testing.T) *group {
	t.Parallel()
	return newGroup(t).start()
}

func (g *group) start() *group {
	for who := range g.signers {
		g.open(who, g.signers[who].home).Start()
	}
	return g
}

// open gives a signer a new maker. Whatever the one before still sends is lost.
func (g *group) open(who int, h *home.Home) (m *Maker) {
	s := g.signers[who]
	m = New(Config{
		Home: h, Log: slog.New(slog.DiscardHandler), Deadline: time.Minute,
		Key:    keyring.New(h, func(*home.Signer) error { return nil }).Key,
		Relay:  func() relay.Relay { return watched{g.relay, s} },
		Frozen: func(string) bool { return s.isFrozen.Load() },
		Send: func(to ceremony.ID, f *Frame) {
			if s.maker.Load() == m {
				g.send(who, to, f)
			}
		},
		Record: func(e audit.Entry) error {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.entries = append(s.entries, e)
			return nil
		},
	})
	m.pace = g.pace
	g.setRules(m, g.rule)
	s.maker.Store(m)
	g.Cleanup(m.Close)
	return m
}

func (g *group) setRules(m *Maker, rules ...Rule) {
	g.Check(m.SetRules(Rules{Callers: map[string]ed25519.PublicKey{"backend": g.key.Public().(ed25519.PublicKey)}, Create: rules}))
}

func (g *group) maker(who int) *Maker { return g.signers[who].maker.Load() }

func (g *group) stop(who int) { g.signers[who].maker.Swap(nil).Close() }

func (g *group) send(from int, to ceremony.ID, f *Frame) {
	who := slices.IndexFunc(g.signers[:], func(s *signer) bool { return s.home.ID() == to })
	data, sent := wire.Marshal(f), new(Frame)
	if err := wire.Unmarshal(data, sent); err != nil {
		g.Error(err)
	}
	if script := g.signers[who].script.Load(); script != nil && sent.Question != nil {
		if r := (*script)(sent.Question); r != nil {
			g.send(who, g.signers[from].home.ID(), &Frame{Poll: sent.Poll, Report: r})
		}
	} else if m := g.maker(who); m != nil {
		m.Deliver(peers.Sender{ID: g.signers[from].home.ID(), IsMember: true, Size: len(data)}, sent)
	}
}

func (g *group) says(who int, r *report) {
	g.signers[who].script.Store(new(func(*question) *report { return r }))
}

type watched struct {
	relay.Relay
	signer *signer
}

func (w watched) Publish(ctx context.Context, topic relay.Topic, envelope []byte) error {
	if see := w.signer.publishing.Load(); see != nil && !(*see)(ctx, envelope) {
		return ctx.Err()
	}
	return w.Relay.Publish(ctx, topic, envelope)
}

func (g *group) sign(r api.KeyRequest, lifetime time.Duration) signedCall {
	body, _ := json.Marshal(r)
	call := auth.Call{Method: http.MethodPost, Target: Target, Body: body}
	if err := call.Sign("backend", g.key, time.Now().Add(lifetime)); err != nil {
		g.Error(err)
	}
	return signedCall{Authorization: call.Authorization, Body: body}
}

func named(name string) api.KeyRequest { return api.KeyRequest{Name: name, Scheme: scheme} }

func (g *group) create(ctx context.Context, at int, r api.KeyRequest) (Outcome, error) {
	call := g.sign(r, time.Minute)
	return g.maker(at).Create(ctx, call.Authorization, call.Body)
}

// mustMake asks again as a client does, and checks that all have one key.
func (g *group) mustMake(at int, r api.KeyRequest) []byte {
	g.Helper()
	g.await("the key", func() bool {
		outcome, err := g.create(g.Context(), at, r)
		if e, ok := errors.AsType[*api.Error](err); !ok || e.Code != api.CodeNoQuorum {
			g.Check(err)
		}
		return err == nil && outcome.IsMade
	})
	return g.wantOneKey(r.Name)
}

func (g *group) wantOneKey(name string) (publicKey []byte) {
	g.Helper()
	for who := range g.signers {
		k, err := g.maker(who).config.Home.OpenSigner(name)
		g.Check(err)
		if publicKey != nil && !bytes.Equal(publicKey, k.PublicKey) || k.Threshold != 2 || len(k.Members) != 3 {
			g.Fatalf("%s has the key %x, %d of %d; another has %x", k.Self, k.PublicKey, k.Threshold, len(k.Members), publicKey)
		}
		if publicKey = k.PublicKey; len(g.events(who, "key-made", name)) != 1 {
			g.Fatalf("%s has recorded %v", k.Self, g.events(who, "key-made", name))
		}
	}
	return publicKey
}

func (g *group) wantNoKey(name string, at ...int) {
	g.Helper()
	for _, who := range at {
		if _, err := g.maker(who).config.Home.Key(name); !errors.Is(err, home.ErrNoKey) {
			g.Fatalf("%s has a share of %s: %v", clitest.Names[who], name, err)
		}
	}
}

func (g *group) wantRefusal(at int, r api.KeyRequest, code api.Code, text string) api.Error {
	g.Helper()
	_, err := g.create(g.Context(), at, r)
	e, ok := errors.AsType[*api.Error](err)
	if !ok || e.Code != code || !strings.Contains(e.Message, text) {
		g.Fatalf("got %#v, want %s with %q", err, code, text)
	}
	return *e
}

func (g *group) events(who int, event, key string) []audit.Entry {
	s := g.signers[who]
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.entries), func(e audit.Entry) bool { return e.Event != event || e.Key != key })
}

func (g *group) await(what string, is func() bool) {
	g.Helper()
	for start := time.Now(); !is(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			g.Fatal("waited in vain for", what)
		}
	}
}

// image copies a home as a crash would leave it.
func (g *group) image(h *home.Home) *home.Home {
	dir := filepath.Join(g.TempDir(), "home")
	g.Check(os.CopyFS(dir, os.DirFS(h.Dir())))
	m, err := member.Open(dir, []byte(clitest.Passphrase))
	g.Check(err)
	return (*home.Home)(m)
}

// haltAt stops a signer for good, just before it publishes the first envelope that matches.
func (g *group) haltAt(who int, matches func(envelope []byte) bool) (halted <-chan struct{}) {
	s, signal := g.signers[who], make(chan struct{})
	s.publishing.Store(new(func(_ context.Context, envelope []byte) bool {
		if !matches(envelope) {
			return true
		}
		m := s.maker.Swap(nil)
		s.publishing.Store(nil)
		close(signal)
		<-m.ctx.Done()
		return false
	}))
	return signal
}

func isConfirmation(h *home.Home, name string) func([]byte) bool {
	return func(envelope []byte) bool {
		k, err := h.Key(name)
		return err == nil && len(k.Sent) > 0 && bytes.Equal(k.Sent[len(k.Sent)-1].Envelope, envelope)
	}
}

// begin has a signer start on a key, with no caller waiting for it.
func (g *group) begin(r api.KeyRequest) {
	call := g.sign(r, time.Minute)
	o, err := g.maker(alice).judge(call)
	g.Check(err)
	g.send(bob, g.signers[alice].home.ID(), &Frame{Question: &question{Call: &call, Terms: o.terms.digest(), Start: true}})
}

func (g *group) awaitShares(name string, at ...int) {
	g.await("shares", func() bool {
		return !slices.ContainsFunc(at, func(who int) bool { _, err := g.signers[who].home.Key(name); return err != nil })
	})
}
