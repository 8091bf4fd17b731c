// Package relay moves opaque envelopes between members, through a folder or NATS.
// Start with [Open].
//
// A relay is not trusted. It may lose, delay, repeat, reorder or invent
// envelopes; package ceremony makes all of that harmless, except that a run
// may not finish.
package relay

import (
	"context"
	"errors"
	"fmt"

	"github.com/tutti/tutti/relay/internal/chunk"
)

// MaxEnvelopeSize is the size of the largest envelope that a relay carries.
const MaxEnvelopeSize = chunk.MaxMessageSize // 65 MiB

// ErrTooLarge is the answer to publishing more than [MaxEnvelopeSize] bytes.
var ErrTooLarge = fmt.Errorf("an envelope may have at most %d MiB", MaxEnvelopeSize>>20)

// ErrAddress marks an address that names no usable relay.
var ErrAddress = errors.New("no usable relay")

// A Topic is the address that one conversation's envelopes are kept under.
type Topic [32]byte

// A Relay keeps envelopes for members who may come later.
type Relay interface {
	// Publish stores an envelope. Publishing the same bytes again is harmless.
	Publish(ctx context.Context, topic Topic, envelope []byte) error
	// Subscribe returns an inbox that starts with everything the topic contains.
	Subscribe(ctx context.Context, topic Topic) (Inbox, error)
	// Address opens this relay again, from any working directory.
	Address() string
	Close() error
}

// An Inbox reads one topic. It is not safe for concurrent use.
type Inbox interface {
	// Drain calls deliver for each envelope that has arrived since the last
	// call, in no particular order. It does not wait for more.
	Drain(ctx context.Context, deliver func(envelope []byte)) error
	// Wait returns when Drain is worth calling again, or with ctx's error.
	Wait(ctx context.Context) error
	Close() error
}
