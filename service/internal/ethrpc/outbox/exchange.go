package outbox

import (
	"context"
	"sync"
	"time"
)

// grace is how long after a call has arrived the end of an earlier connection may still be noticed.
const grace = 250 * time.Millisecond

// An Exchange is one HTTP request and its answer. JSON-RPC has no id that lasts across tries, so whether an
// answer has reached its tool is all that tells a retry from a second payment of the same kind.
type Exchange struct {
	arrived time.Time
	// ending is done once the tool has gone, or its answer is being written. ended follows.
	ending context.Context
	end    context.CancelFunc
	ended  chan struct{}
	// lastPlace is closed when the latest transaction in the batch is done.
	lastPlace chan struct{}

	mu         sync.Mutex
	onDelivery []func()
}

// NewExchange takes a context that ends when the tool goes. [Exchange.Answer] must follow.
func NewExchange(ctx context.Context) *Exchange {
	x := &Exchange{arrived: time.Now(), ended: make(chan struct{}), lastPlace: make(chan struct{})}
	x.ending, x.end = context.WithCancel(ctx)
	close(x.lastPlace)
	return x
}

// Answer calls write, after all the exchange's calls have returned, unless the tool has gone.
func (x *Exchange) Answer(write func() error) {
	defer close(x.ended)
	isThere := x.ending.Err() == nil
	x.end()
	if isThere && write() == nil {
		for _, delivered := range x.onDelivery {
			delivered()
		}
	}
}

func (x *Exchange) whenDelivered(do func()) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.onDelivery = append(x.onDelivery, do)
}

// awaitEnd waits for another exchange that is ending, and is false if its tool still waits for the answer.
func (x *Exchange) awaitEnd(other *Exchange) bool {
	if other == x {
		return false
	}
	select {
	case <-other.ending.Done():
	case <-time.After(time.Until(x.arrived.Add(grace))):
	}
	if other.ending.Err() == nil {
		return false
	}
	select {
	case <-other.ended:
	case <-x.ending.Done():
	}
	return true
}

// A Place gives the transactions of a batch their nonces in its order.
type Place struct {
	exchange     *Exchange
	before, done chan struct{}
}

// NextPlace is not for concurrent use. [Place.Leave] must follow.
func (x *Exchange) NextPlace() Place {
	p := Place{x, x.lastPlace, make(chan struct{})}
	x.lastPlace = p.done
	return p
}

// Leave lets the next transaction go, once those before this one have.
func (p Place) Leave() {
	<-p.before
	close(p.done)
}
