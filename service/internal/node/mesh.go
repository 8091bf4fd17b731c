package node

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/pair"
	"github.com/tutti/tutti/relay"
	"github.com/tutti/tutti/service/internal/ledger"
)

const (
	pingEvery = 500 * time.Millisecond
	// downAfter is the silence after which a peer counts as missing.
	downAfter = 3 * time.Second
	// maxStrangers bounds the senders who are in no key that has been opened yet.
	maxStrangers = 256
	// maxGroups bounds the rosters that readiness looks at.
	maxGroups = 256
)

// A peer is another node. Whether it may speak of a key is decided by that key's roster.
type peer struct {
	id    ceremony.ID
	topic relay.Topic
	pair  *pair.Pair
	name  string // empty for a stranger; under the mesh's lock
	heard atomic.Int64

	// behind is set when a spend for the peer has reached the disk.
	behind  atomic.Bool
	sending sync.Mutex
	// sent and announced are the last that the peer has been sent, and told of.
	sent, announced uint64

	// These belong to the goroutine that listens.
	received  ledger.Cursor
	lastAsked time.Time
}

func (p *peer) isUp() bool { return time.Since(time.Unix(0, p.heard.Load())) < downAfter }

// A mesh is the lines to all peers, sealed pair by pair, over the relay's live messages.
type mesh struct {
	node *Node
	self ceremony.ID
	stop func()

	mu        sync.RWMutex
	peers     map[ceremony.ID]*peer
	strangers int
	// groups has the latest roster of some keys.
	groups map[string]*Key
}

func newMesh(n *Node) *mesh {
	return &mesh{node: n, self: n.config.Home.ID(), peers: map[ceremony.ID]*peer{}, groups: map[string]*Key{}}
}

func topicOf(id ceremony.ID) relay.Topic { return transcript.Sum("tutti/service/topic", id[:]) }

func (m *mesh) start() error {
	var listening sync.RWMutex
	stopped := false
	stop, err := m.node.config.Relay.Listen(topicOf(m.self), func(message []byte) {
		listening.RLock()
		defer listening.RUnlock()
		if !stopped {
			m.receive(message)
		}
	})
	if err != nil {
		return err
	}
	m.stop = func() {
		stop()
		listening.Lock()
		defer listening.Unlock()
		stopped = true
	}
	m.node.busy.Go(m.ping)
	return nil
}

func (m *mesh) ping() {
	for ticks := time.Tick(pingEvery); ; {
		for _, p := range m.members() {
			m.send(p, frame{Kind: kindPing})
		}
		select {
		case <-m.node.ctx.Done():
			return
		case <-ticks:
		}
	}
}

func (m *mesh) members() []*peer {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(m.peers)), func(p *peer) bool { return p.name == "" })
}

func (m *mesh) isMember(p *peer) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return p.name != ""
}

func (m *mesh) known(id ceremony.ID) *peer {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.peers[id]
}

func (m *mesh) newPeer(id ceremony.ID) (p *peer, err error) {
	p = &peer{id: id, topic: topicOf(id)}
	if p.pair, err = m.node.config.Home.Pair(id); err != nil {
		return nil, err
	}
	p.received, p.sent, err = m.node.ledger.Cursors(id)
	p.announced = p.sent
	return p, err
}

// meet makes peers of a key's members.
func (m *mesh) meet(key *Key) error {
	m.mu.RLock()
	met := m.groups[key.Name] == key
	m.mu.RUnlock()
	if met {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, other := range key.Members {
		p := m.peers[other.Identity]
		switch {
		case other.Identity == m.self:
			continue
		case p == nil:
			var err error
			if p, err = m.newPeer(other.Identity); err != nil {
				return err
			}
			m.peers[p.id] = p
		case p.name == "":
			m.strangers--
		}
		p.name = other.Name
	}
	if _, listed := m.groups[key.Name]; listed || len(m.groups) < maxGroups {
		m.groups[key.Name] = key
	}
	return nil
}

// sender authenticates a message. Anyone can pair with this node, so strangers push each other out.
func (m *mesh) sender(message []byte) (p *peer, plain []byte) {
	if len(message) < len(ceremony.ID{}) {
		return nil, nil
	}
	id := ceremony.ID(message)
	p, err := m.known(id), error(nil)
	isNew := p == nil
	if isNew {
		p, err = m.newPeer(id)
	}
	if err == nil {
		plain, err = p.pair.Open(message[len(id):])
	}
	if err != nil {
		return nil, nil
	}
	if !isNew {
		return p, plain
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.strangers >= maxStrangers {
		maps.DeleteFunc(m.peers, func(_ ceremony.ID, p *peer) bool { return p.name == "" })
		m.strangers = 0
	}
	if m.peers[id] == nil {
		m.peers[id] = p
		m.strangers++
	}
	return m.peers[id], plain
}

func (m *mesh) receive(message []byte) {
	from, plain := m.sender(message)
	a := arrival{from: from, size: len(plain)}
	if from == nil || len(plain) == 0 || plain[0] != frameVersion || wire.Unmarshal(plain[1:], &a.frame) != nil {
		return
	}
	wasUp := from.isUp()
	from.heard.Store(time.Now().UnixNano())
	if !wasUp {
		m.send(from, frame{Kind: kindPing}) // so that a newcomer need not wait for the next
	}
	a.inStep = m.node.spends.hear(a)
	switch {
	case len(a.Request) != 32:
	case a.Kind >= kindPresign:
		m.node.ahead.deliver(a)
	default:
		m.node.deliver(a)
	}
}

// send puts any spends that the peer has not been sent ahead of the frame.
func (m *mesh) send(to *peer, f frame) {
	to.sending.Lock()
	defer to.sending.Unlock()
	if to.behind.Swap(false) && !m.sendSpends(to) {
		to.behind.Store(true)
		return // or the peer would take itself to be in step
	}
	if f.Kind != kindSpends {
		m.transmit(to, f)
	}
}

// resend goes back to the spends that a peer has missed.
func (m *mesh) resend(to *peer, after uint64) {
	to.sending.Lock()
	defer to.sending.Unlock()
	to.sent = min(after, to.sent)
	m.sendSpends(to)
}

func (m *mesh) sendSpends(to *peer) (ok bool) {
	spends, through, last, err := m.node.ledger.Shared(to.id, to.sent)
	if err != nil {
		m.node.config.Log.Error("reading the ledger", "error", err)
		return false
	}
	f := frame{Kind: kindSpends, Spends: spends, After: to.sent, Through: through}
	to.sent, to.announced = through, last
	m.transmit(to, f)
	return true
}

func (m *mesh) transmit(to *peer, f frame) {
	f.Ledger, f.Last = m.node.ledger.ID, to.announced
	var sealed []byte
	wire.Lend(&f, func(encoded []byte) { sealed = to.pair.Seal(m.self[:], []byte{frameVersion}, encoded) })
	if err := m.node.config.Relay.Send(to.topic, sealed); err != nil {
		m.node.config.Log.Debug("a message was not sent", "error", err) // as good as lost, which all handle
	}
}

// census reports whether each listed key has a quorum, and which of their members are up.
func (m *mesh) census() (ready bool, up, missing []string) {
	m.mu.RLock()
	names := slices.Collect(maps.Keys(m.groups))
	m.mu.RUnlock()
	ready = true
	seen := map[ceremony.ID]bool{m.self: true}
	for _, name := range names {
		key, err := m.node.Key(name) // it may have been reshared
		if err != nil {
			continue
		}
		present := 0
		for _, other := range key.Members {
			isUp := other.Identity == m.self || m.known(other.Identity).isUp()
			if isUp {
				present++
			}
			if !seen[other.Identity] && isUp {
				up = append(up, other.Name)
			} else if !seen[other.Identity] {
				missing = append(missing, other.Name)
			}
			seen[other.Identity] = true
		}
		ready = ready && present >= key.Threshold
	}
	slices.Sort(up)
	slices.Sort(missing)
	return ready, up, missing
}

// sendTo skips this node itself.
func (m *mesh) sendTo(key *Key, members []int, f frame) {
	for _, i := range members {
		if i != key.Place {
			m.send(m.known(key.Members[i].Identity), f)
		}
	}
}

// clip bounds text for a frame, and keeps it valid.
func clip(text string) string { return fmt.Sprintf("%.400s", strings.ToValidUTF8(text, "?")) }
