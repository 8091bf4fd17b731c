package service

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tutti/tutti/relay"
)

// A flushableRelay can empty its queue, which would otherwise hold messages through an outage and send them later.
type flushableRelay struct {
	open    func() (relay.Live, error)
	log     *slog.Logger
	current atomic.Pointer[relay.Live]

	mu        sync.Mutex
	listeners map[*listener]bool
	closed    bool
}

type listener struct {
	topic   relay.Topic
	deliver func([]byte)
	stop    func()
}

func openFlushable(open func() (relay.Live, error), log *slog.Logger) (*flushableRelay, error) {
	first, err := open()
	if err != nil {
		return nil, err
	}
	r := &flushableRelay{open: open, log: log, listeners: map[*listener]bool{}}
	r.current.Store(&first)
	return r, nil
}

// flush returns once all that was sent before has reached the relay, or, once
// patience is over, has been dropped with its connection.
func (r *flushableRelay) flush(patience time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed || echoes(r.live(), patience) {
		return
	}
	_ = r.live().Close()
	if err := r.reopen(); err != nil {
		r.log.Error("cannot connect to the relay again; restart the signer", "error", err)
	}
}

// echoes relies on messages arriving in order or not at all.
func echoes(live relay.Live, patience time.Duration) bool {
	if !live.Connected() {
		return false
	}
	var topic relay.Topic
	rand.Read(topic[:])
	waiting, hear := context.WithTimeout(context.Background(), patience)
	defer hear()
	go func() { // on a stalled connection, Listen blocks
		if stop, err := live.Listen(topic, func([]byte) { hear() }); err == nil {
			defer stop()
			_ = live.Send(topic, []byte{0}) // then no echo comes
			<-waiting.Done()
		}
	}()
	<-waiting.Done()
	return errors.Is(waiting.Err(), context.Canceled)
}

func (r *flushableRelay) reopen() error {
	next, err := r.open()
	if err != nil {
		return err
	}
	r.current.Store(&next)
	for l := range r.listeners {
		stop, err := next.Listen(l.topic, l.deliver)
		if err != nil {
			return err
		}
		l.stop = stop
	}
	return nil
}

func (r *flushableRelay) Listen(topic relay.Topic, deliver func([]byte)) (_ func(), err error) {
	var delivering sync.Mutex // a closed connection's last call may still be under way
	l := &listener{topic: topic, deliver: func(message []byte) {
		delivering.Lock()
		defer delivering.Unlock()
		deliver(message)
	}}
	r.mu.Lock()
	defer r.mu.Unlock()
	if l.stop, err = r.live().Listen(topic, l.deliver); err != nil {
		return nil, err
	}
	r.listeners[l] = true
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.listeners, l)
		l.stop()
	}, nil
}

func (r *flushableRelay) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	return r.live().Close()
}

func (r *flushableRelay) live() relay.Live { return *r.current.Load() }
func (r *flushableRelay) Connected() bool  { return r.live().Connected() }

func (r *flushableRelay) Send(topic relay.Topic, message []byte) error {
	return r.live().Send(topic, message)
}
