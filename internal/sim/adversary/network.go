// Package adversary tests protocols on a seeded network that reorders, repeats,
// drops and corrupts, and against a party that alters what it sends. [Check]
// runs the whole suite over any [ceremony.Protocol].
package adversary

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/base/memnet"
	"github.com/tutti/tutti/internal/base/transcript"
)

// A Party is one run on the network.
type Party struct {
	Config   ceremony.Config
	Protocol ceremony.Protocol
	Run      *ceremony.Run
	Err      error
	// Sent lists the party's letters in order; the first is its hello.
	Sent []ceremony.Letter
}

// A Hop is one letter on its way to one party.
type Hop struct {
	memnet.Hop
	Letter ceremony.Letter
}

// A Network delivers envelopes in an order that depends on its seed alone.
type Network struct {
	Channel *ceremony.Channel
	Parties []*Party
	// Route returns what arrives in place of a hop. Hops include a party's letters to itself.
	Route func(Hop) [][]byte
	// Lockstep delays each letter until all earlier ones have arrived, so that
	// Route can see what the others say in the same step.
	Lockstep bool
	// AfterDelivery is called each time a party has received an envelope.
	AfterDelivery func(index int) error

	random *rand.Rand
}

// NewNetwork prepares one party for each protocol. Identities and the channel
// are the same for every seed, as they are for two runs of one group.
func NewNetwork(seed int, protocols ...ceremony.Protocol) *Network {
	n := &Network{Channel: ceremony.NewChannel([]byte("a secret for tests")), random: rand.New(stream(seed, -1))}
	var ids []ceremony.ID
	for i, protocol := range protocols {
		self := ceremony.NewIdentity(transcript.Sum("identity", transcript.Int(i)))
		ids = append(ids, self.ID())
		n.Parties = append(n.Parties, &Party{
			Protocol: protocol, Config: ceremony.Config{Channel: n.Channel, Self: self, Rand: stream(seed, i)},
		})
	}
	for _, party := range n.Parties {
		party.Config.Parties = ids
	}
	return n
}

// Repeatable makes the parties' secrets and the session id depend on the seed alone.
// Otherwise a run hedges its generator, as it does in use.
func (n *Network) Repeatable() *Network {
	for _, party := range n.Parties {
		party.Config.Rand = hedge.Seeded{Reader: party.Config.Rand}
	}
	return n
}

func stream(seed, party int) *rand.ChaCha8 {
	return rand.NewChaCha8(transcript.Sum("stream", transcript.Int(seed), transcript.Int(party)))
}

// Seal signs a letter, altered or not, in the name of a party.
func (n *Network) Seal(party int, letter ceremony.Letter) []byte {
	return n.Channel.Seal(n.Parties[party].Config.Self, letter.Kind, letter.Subject, letter.Body)
}

// Run starts all parties and delivers until nothing is left. A party's failure
// is in its Err; Run itself fails only for a panic or a fault of the test.
func (n *Network) Run() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return memnet.Network{
		Parties: len(n.Parties), Start: n.start, Receive: n.receive, Route: n.route, Shuffle: n.random, Lockstep: n.Lockstep,
	}.Run()
}

func (n *Network) start(index int) (out [][]byte, _ error) {
	party := n.Parties[index]
	party.Run, out, party.Err = ceremony.Start(party.Config, party.Protocol)
	return out, n.noteSent(index, out)
}

func (n *Network) receive(hop memnet.Hop) (out [][]byte, _ error) {
	party := n.Parties[hop.To]
	letter, err := n.Channel.Open(hop.Envelope)
	if party.Err != nil || errors.Is(err, ceremony.ErrNotAuthentic) {
		return nil, nil
	}
	out, party.Err = party.Run.Receive(letter)
	if err := n.noteSent(hop.To, out); err != nil || n.AfterDelivery == nil {
		return out, err
	}
	return out, n.AfterDelivery(hop.To)
}

func (n *Network) noteSent(from int, envelopes [][]byte) error {
	for _, envelope := range envelopes {
		letter, err := n.Channel.Open(envelope)
		if err != nil {
			return fmt.Errorf("party %d's own envelope: %w", from, err)
		}
		n.Parties[from].Sent = append(n.Parties[from].Sent, letter)
	}
	return nil
}

func (n *Network) route(hop memnet.Hop) [][]byte {
	if n.Route == nil {
		return [][]byte{hop.Envelope}
	}
	return n.Route(Hop{hop, n.Parties[hop.From].Sent[hop.Step]})
}
