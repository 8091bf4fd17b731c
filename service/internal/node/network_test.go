package node

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/relay"
	"github.com/tutti/tutti/service/internal/attempt"
	"github.com/tutti/tutti/service/internal/clerk"
	"github.com/tutti/tutti/service/internal/group"
	"github.com/tutti/tutti/service/internal/peers"
	"github.com/tutti/tutti/service/internal/presign"
	"github.com/tutti/tutti/service/internal/raftlog"
)

// A packet is a frame on its way, which a test may change. The two frames of other kinds are empty.
type packet struct {
	kind peers.Kind
	attempt.Frame
	books    clerk.Frame
	presign  presign.Frame
	from, to int
	// nth counts the frames of a run from one sender to one receiver. The first has the greeting.
	nth int
	// copies is 0 to drop it, and 2 to repeat it.
	copies int
	delay  time.Duration
}

func (p *packet) frame() any {
	return map[peers.Kind]any{peers.Books: &p.books, peers.Run: &p.Frame, peers.Presign: &p.presign}[p.kind]
}

// isWork is false for what signers send each other also while idle.
func (p *packet) isWork() bool {
	hasEntries := func(m raftlog.Message) bool { return len(m.Entries) > 0 || m.Index > 0 }
	return p.kind != peers.Books || slices.ContainsFunc(p.books.Groups, func(m group.Message) bool { return slices.ContainsFunc(m.Raft, hasEntries) })
}

// inRuns meddles with the envelopes of runs alone.
func inRuns(meddle func(*packet)) func(*packet) {
	return func(p *packet) {
		if p.kind == peers.Run {
			meddle(p)
		}
	}
}

func drop(p *packet) { p.copies = 0 }

// unreliable loses, repeats and delays frames.
func unreliable(seed uint64) func(*packet) {
	random := rand.New(rand.NewPCG(seed, 0))
	return func(p *packet) {
		p.copies = []int{0, 2, 1}[min(random.IntN(20), 2)]
		p.delay = time.Duration(random.IntN(20_000)) * time.Microsecond
	}
}

type stream struct {
	run      attempt.Name
	from, to int
}

// A network keeps the order of each sender's messages, as a relay does, and no other.
type network struct {
	mu     sync.Mutex
	meddle func(*packet)
	cut    [homeCount]bool
	closed bool
	counts map[stream]int

	lines     [homeCount][homeCount]chan timedMessage
	listeners [homeCount]struct {
		sync.Mutex
		deliver func([]byte)
	}
}

type timedMessage struct {
	due     time.Time
	message []byte
}

func newNetwork() *network {
	n := &network{counts: map[stream]int{}}
	for from := range homeCount {
		for to := range homeCount {
			n.lines[from][to] = make(chan timedMessage, 4096)
			go n.carry(n.lines[from][to], to)
		}
	}
	return n
}

func (n *network) carry(line chan timedMessage, to int) {
	for m := range line {
		time.Sleep(time.Until(m.due))
		listener := &n.listeners[to]
		listener.Lock()
		if listener.deliver != nil {
			listener.deliver(m.message)
		}
		listener.Unlock()
	}
}

func (n *network) close() {
	n.mu.Lock()
	n.closed = true
	n.mu.Unlock()
	for from := range homeCount {
		for to := range homeCount {
			close(n.lines[from][to])
		}
	}
	time.Sleep(time.Minute) // for those that are delayed
}

// intercept shows meddle every packet, one at a time. It may set cut.
func (n *network) intercept(meddle func(*packet)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.meddle = meddle
}

// isolate cuts off just these members.
func (n *network) isolate(members ...int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.cut = [homeCount]bool{}
	for _, i := range members {
		n.cut[i] = true
	}
}

func seal(from, to int, plain []byte) []byte {
	return pairs()[from][to].Seal(new(homes()[from].Identity())[:], plain)
}

// inject goes round any meddling.
func (n *network) inject(from, to int, kind peers.Kind, frame []byte) {
	n.lines[from][to] <- timedMessage{message: seal(from, to, append([]byte{peers.Version, byte(kind)}, frame...))}
}

// A port is one member's [relay.Live].
type port struct {
	*network
	self int
}

func (p port) Send(topic relay.Topic, message []byte) error {
	sent := packet{from: p.self, copies: 1}
	for peers.Topic(homes()[sent.to].Identity()) != topic {
		sent.to++
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.meddle != nil && !p.cut[sent.from] && !p.cut[sent.to] {
		plain := sure(pairs()[sent.to][p.self].Open(bytes.Clone(message[32:])))
		sent.kind = peers.Kind(plain[1])
		sure(0, wire.Unmarshal(plain[2:], sent.frame()))
		if sent.kind == peers.Run {
			p.counts[stream{sent.Name, sent.from, sent.to}]++
			sent.nth = p.counts[stream{sent.Name, sent.from, sent.to}]
		}
		p.meddle(&sent)
		message = seal(sent.from, sent.to, append(plain[:2], wire.Marshal(sent.frame())...))
	}
	for i := 0; i < sent.copies && !p.closed && !p.cut[sent.from] && !p.cut[sent.to]; i++ {
		p.lines[sent.from][sent.to] <- timedMessage{time.Now().Add(sent.delay), bytes.Clone(message)}
	}
	return nil
}

func (p port) Listen(_ relay.Topic, deliver func([]byte)) (func(), error) {
	set := func(deliver func([]byte)) {
		p.listeners[p.self].Lock()
		defer p.listeners[p.self].Unlock()
		p.listeners[p.self].deliver = deliver
	}
	set(deliver)
	return func() { set(nil) }, nil
}

func (p port) Connected() bool { return true }
