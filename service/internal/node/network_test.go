package node

import (
	"bytes"
	"sync"
	"time"

	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/relay"
)

// A packet is a frame on its way, which a test may change.
type packet struct {
	frame
	from, to int
	// copies is 0 to drop it, and 2 to repeat it.
	copies int
	delay  time.Duration
}

// A network keeps the order of each sender's messages, as a relay does, and no other.
type network struct {
	mu     sync.Mutex
	meddle func(*packet)
	cut    [homeCount]bool
	closed bool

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
	n := new(network)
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

// intercept shows meddle every packet but pings, one at a time. It may set cut.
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
func (n *network) inject(from, to int, f frame) {
	n.lines[from][to] <- timedMessage{message: seal(from, to, append([]byte{frameVersion}, wire.Marshal(f)...))}
}

// A port is one member's [relay.Live].
type port struct {
	relay.Relay
	*network
	self int
}

func (p port) Send(topic relay.Topic, message []byte) error {
	sent := packet{from: p.self, copies: 1}
	for topicOf(homes()[sent.to].Identity()) != topic {
		sent.to++
	}
	plain, err := pairs()[sent.to][p.self].Open(bytes.Clone(message[32:]))
	if err == nil {
		err = wire.Unmarshal(plain[1:], &sent.frame)
	}
	if err != nil {
		panic(err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.meddle != nil && sent.Kind != kindPing && !p.cut[sent.from] && !p.cut[sent.to] {
		p.meddle(&sent)
	}
	for i := 0; i < sent.copies && !p.closed && !p.cut[sent.from] && !p.cut[sent.to]; i++ {
		sealed := seal(sent.from, sent.to, append([]byte{frameVersion}, wire.Marshal(sent.frame)...))
		p.lines[sent.from][sent.to] <- timedMessage{time.Now().Add(sent.delay), sealed}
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
