// Package node is one unattended signer. With its peers it agrees on a quorum
// and on a single answer for each request, and signs.
//
// Whichever node a caller reaches leads. It polls the others, who each verify the
// caller and apply their own policy, and starts an attempt with the first who
// agree. Attempts are the ballots of single-decree Paxos among the signers, so
// that retries and rival leaders all end with the same signature.
package node

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/relay"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/audit"
	"github.com/tutti/tutti/service/internal/ledger"
	"github.com/tutti/tutti/service/internal/policy"
)

// sampledKeys is how many keys are read at the start, to learn who the peers are.
const sampledKeys = 32

// Rules are the settings that can change while a node runs.
type Rules struct {
	Callers map[string]ed25519.PublicKey
	Policy  policy.Policy
}

// A Relay is the part of [relay.Live] that a node uses.
type Relay interface {
	Send(topic relay.Topic, message []byte) error
	Listen(topic relay.Topic, deliver func(message []byte)) (stop func(), err error)
	Connected() bool
}

// Config is a node's settings. All are needed, unless they say otherwise.
type Config struct {
	Home  *home.Home
	Relay Relay
	// Dir has the ledger and the audit log.
	Dir   string
	Rules Rules
	Log   *slog.Logger

	// Deadline is how long a request is led before it fails for want of a quorum.
	Deadline time.Duration
	// MaxInFlight bounds the requests that this node leads at once. As many
	// again may wait for a person.
	MaxInFlight int
	// Retention is how long ids are remembered: at least [api.MaxLifetime], and any limit's window.
	Retention time.Duration
	// Presignatures is how many are kept ready for each key, path and quorum in use, in a scheme that presigns. With 0, none is made for a peer either.
	Presignatures int

	// Frozen is asked before each step toward a signature.
	Frozen func(key string) bool
	// OnAttempt, if set, hears how each attempt that this node leads has ended:
	// "signed", "presigned", "failed" or "stalled".
	OnAttempt func(scheme, outcome string)
}

// A Node is safe for concurrent use.
type Node struct {
	config  Config
	ledger  *ledger.Ledger
	mesh    *mesh
	spends  *spends
	ahead   *presigner
	rules   atomic.Pointer[Rules]
	leading atomic.Int64
	pending atomic.Int64

	keys *lru.Cache[string, *Key]
	// admitted has the latest small calls by their authorization, since each comes again with every signer's spend.
	admitted *lru.Cache[string, *request]
	// presigning is held for reading from a look at Frozen until the envelopes are sent.
	presigning sync.RWMutex

	ctx  context.Context
	stop context.CancelFunc
	busy sync.WaitGroup
	shut func() error // once

	mu      sync.Mutex
	workers map[[32]byte]*worker
	closing bool
	// nextWorker reaches the goroutines whose worker has left.
	nextWorker chan *worker
}

// Start opens the ledger, and begins to listen to the peers.
func Start(config Config) (*Node, error) {
	book, err := ledger.Open(config.Dir)
	if err != nil {
		return nil, err
	}
	n := &Node{config: config, ledger: book, keys: newKeyCache(), workers: map[[32]byte]*worker{}, nextWorker: make(chan *worker)}
	n.admitted, _ = lru.New[string, *request](maxAdmitted) // it fails only for a size below 1
	n.ctx, n.stop = context.WithCancel(context.Background())
	n.spends, n.mesh, n.ahead = newSpends(n), newMesh(n), newPresigner(n)
	if err = n.SetRules(config.Rules); err == nil {
		err = n.mesh.start()
	}
	if err != nil {
		n.stop()
		return nil, errors.Join(err, book.Close())
	}
	n.shut = sync.OnceValue(func() error {
		n.mesh.stop()
		n.stop()
		n.busy.Wait()
		return n.ledger.Close()
	})
	n.busy.Go(n.prune)
	n.busy.Go(n.sweep)
	n.busy.Go(n.ahead.refill)
	return n, nil
}

// SetRules counts what the ledger has against the new limits before they apply.
func (n *Node) SetRules(rules Rules) error {
	if err := rules.Policy.Check(); err != nil {
		return err
	}
	if longest := max(rules.Policy.Longest(), api.MaxLifetime); n.config.Retention < longest {
		return fmt.Errorf("requests must be remembered for at least %v, to count them and to refuse replays", longest)
	}
	if err := n.spends.recount(&rules); err != nil {
		return err
	}
	names, err := n.config.Home.KeyNames(sampledKeys)
	for _, rule := range rules.Policy {
		names = append(names, rule.Keys[:min(len(rule.Keys), sampledKeys)]...)
	}
	for _, name := range names {
		_, _ = n.Key(name) // a pattern, or a key that is yet to be made
	}
	return errors.Join(err, n.Note(time.Now(), "rules", fmt.Sprintf("%d callers, %d rules", len(rules.Callers), len(rules.Policy))))
}

// Rules returns those in force.
func (n *Node) Rules() *Rules { return n.rules.Load() }

// Note adds an event of the service itself to the audit log.
func (n *Node) Note(at time.Time, event, detail string) error {
	return n.ledger.Audit.Append(audit.Entry{Time: at, Event: event, Detail: detail})
}

// Settle waits for the steps under way, which may have asked Frozen before its answer changed.
func (n *Node) Settle() {
	n.presigning.Lock()
	n.mu.Lock()
	workers := slices.Collect(maps.Values(n.workers))
	n.mu.Unlock()
	n.presigning.Unlock()
	for _, w := range workers {
		w.step(func() {})
	}
}

// Drain refuses new requests, and lets those in flight finish until ctx ends.
func (n *Node) Drain(ctx context.Context) {
	n.mu.Lock()
	n.closing = true
	n.mu.Unlock()
	for n.inUse() && ctx.Err() == nil {
		time.Sleep(5 * time.Millisecond)
	}
}

// Close drains the node, and stops it.
func (n *Node) Close(ctx context.Context) error {
	n.Drain(ctx)
	return n.shut()
}

func (n *Node) inUse() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, w := range n.workers {
		if w.attempting.Load() {
			return true
		}
	}
	return n.leading.Load() > 0
}

func (n *Node) prune() {
	for {
		more, err := n.ledger.Prune(time.Now().Add(-n.config.Retention))
		if err != nil {
			n.config.Log.Error("pruning the ledger", "error", err)
		}
		pause := time.Minute
		if more {
			pause = 10 * time.Millisecond
		}
		select {
		case <-n.ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// A Status is a node's view of itself and its peers.
type Status struct {
	Relay bool
	// Ready means that enough peers are up to sign with every key that has been opened.
	Ready         bool
	Up, Missing   []string
	InFlight      int
	Presignatures int
	Audit         audit.Head
}

// Status is cheap.
func (n *Node) Status() Status {
	s := Status{Relay: n.config.Relay.Connected(), InFlight: int(n.leading.Load()), Presignatures: n.ahead.count(), Audit: n.ledger.Audit.Head()}
	s.Ready, s.Up, s.Missing = n.mesh.census()
	n.mu.Lock()
	defer n.mu.Unlock()
	s.Ready = s.Ready && s.Relay && !n.closing
	return s
}

func (n *Node) observe(scheme, outcome string) {
	if n.config.OnAttempt != nil {
		n.config.OnAttempt(scheme, outcome)
	}
}
