// Package peers is the lines to the other signers, sealed pair by pair, over the relay's live messages.
// Whether a peer may speak of a key is for that key's roster to decide.
package peers

import (
	"log/slog"
	"maps"
	"sync"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/pair"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/relay"
)

const (
	// Version is the first byte of a frame, and its Kind the second.
	Version = 2
	// maxStrangers bounds the senders who are in no key that has been opened yet.
	maxStrangers = 256
)

// A Kind says which part of a signer a frame is for.
type Kind byte

// The kinds.
const (
	Books Kind = iota + 1
	Run
	Presign
	Keys
)

// A Relay is the part of [relay.Live] that a signer uses.
type Relay interface {
	Send(topic relay.Topic, message []byte) error
	Listen(topic relay.Topic, deliver func(message []byte)) (stop func(), err error)
	Connected() bool
}

// A Sender is who has sealed a frame of some size.
type Sender struct {
	ID ceremony.ID
	// IsMember says that it is in some key that has been opened. Anyone can be a sender.
	IsMember bool
	Size     int
}

type peer struct {
	topic relay.Topic
	pair  *pair.Pair
	name  string // empty for a stranger
	// isOutdated is set once it has been reported for frames of another version.
	isOutdated bool
}

// Lines are safe for concurrent use, once every handler is set.
type Lines struct {
	home     *home.Home
	relay    Relay
	log      *slog.Logger
	handlers map[Kind]func(Sender, []byte)

	mu        sync.RWMutex
	peers     map[ceremony.ID]*peer
	strangers int
}

// New does not listen yet.
func New(h *home.Home, r Relay, log *slog.Logger) *Lines {
	return &Lines{home: h, relay: r, log: log, handlers: map[Kind]func(Sender, []byte){}, peers: map[ceremony.ID]*peer{}}
}

// Topic is where a signer listens.
func Topic(id ceremony.ID) relay.Topic { return transcript.Sum("tutti/service/topic", id[:]) }

// Handle sets the receiver of one kind of frame. It is called from one goroutine, which it must not block.
func Handle[F any](l *Lines, kind Kind, receive func(Sender, *F)) {
	l.handlers[kind] = func(from Sender, data []byte) {
		if f := new(F); wire.Unmarshal(data, f) == nil {
			receive(from, f)
		}
	}
}

// Listen delivers frames until stop, which waits for one that is under way.
func (l *Lines) Listen() (stop func(), err error) {
	var listening sync.Mutex
	isStopped := false
	unsubscribe, err := l.relay.Listen(Topic(l.home.ID()), func(message []byte) {
		listening.Lock()
		defer listening.Unlock()
		if !isStopped {
			l.receive(message)
		}
	})
	return func() {
		unsubscribe()
		listening.Lock()
		defer listening.Unlock()
		isStopped = true
	}, err
}

func (l *Lines) line(id ceremony.ID) (_ *peer, isNew bool, err error) {
	l.mu.RLock()
	p := l.peers[id]
	l.mu.RUnlock()
	if isNew = p == nil; isNew {
		p = &peer{topic: Topic(id)}
		p.pair, err = l.home.Pair(id)
	}
	return p, isNew, err
}

// keep adds a line, or names it. Anyone can pair with this signer, so strangers push each other out.
func (l *Lines) keep(id ceremony.ID, p *peer, name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.peers[id] == nil {
		if l.strangers++; l.strangers > maxStrangers {
			maps.DeleteFunc(l.peers, func(_ ceremony.ID, p *peer) bool { return p.name == "" })
			l.strangers = 1
		}
		l.peers[id] = p
	}
	if p = l.peers[id]; name != "" && p.name == "" {
		p.name = name
		l.strangers--
	}
}

// Meet makes peers of a key's members.
func (l *Lines) Meet(key *home.Signer) error {
	for place, m := range key.Members {
		if place == key.Place {
			continue
		}
		p, _, err := l.line(m.Identity)
		if err != nil {
			return err
		}
		l.keep(m.Identity, p, m.Name)
	}
	return nil
}

func (l *Lines) receive(message []byte) {
	if len(message) < len(ceremony.ID{}) {
		return
	}
	id := ceremony.ID(message)
	p, isNew, err := l.line(id)
	var plain []byte
	if err == nil {
		plain, err = p.pair.Open(message[len(id):])
	}
	if err != nil || len(plain) < 2 {
		return
	}
	if isNew {
		l.keep(id, p, "")
	}
	l.mu.RLock()
	name := p.name
	l.mu.RUnlock()
	if handle := l.handlers[Kind(plain[1])]; plain[0] == Version && handle != nil {
		handle(Sender{id, name != "", len(plain)}, plain[2:])
	} else if plain[0] != Version && name != "" && !p.isOutdated {
		p.isOutdated = true
		l.log.Error("a peer runs another release, so the two cannot sign together; stop every signer, and start them all with the newer", "peer", name)
	}
}

// Send returns at once. A frame may be lost, which every receiver handles.
func (l *Lines) Send(to ceremony.ID, kind Kind, frame any) {
	p, isNew, err := l.line(to)
	if err == nil {
		if isNew {
			l.keep(to, p, "")
		}
		var sealed []byte
		wire.Lend(frame, func(encoded []byte) { sealed = p.pair.Seal(new(l.home.ID())[:], []byte{Version, byte(kind)}, encoded) })
		err = l.relay.Send(p.topic, sealed)
	}
	if err != nil {
		l.log.Debug("a message was not sent", "error", err)
	}
}
