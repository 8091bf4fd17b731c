// Package memnet carries opaque envelopes between parties in one goroutine. It
// is the one loop under rehearsals, the adversarial tests and the comparison of schemes.
package memnet

import (
	"math/rand/v2"
	"slices"
)

// A Hop is one envelope on its way to one party, who may be its sender.
type Hop struct {
	From, To int
	// Step is the envelope's position among those of its sender.
	Step     int
	Envelope []byte
}

// A Network gives every envelope to every party.
type Network struct {
	Parties int
	// Start and Receive return what a party sends. An error stops the network.
	Start   func(party int) ([][]byte, error)
	Receive func(Hop) ([][]byte, error)
	// Route, if set, returns what arrives in place of a hop.
	Route func(Hop) [][]byte
	// Shuffle picks the next hop. Without it, the parties take turns in lockstep.
	Shuffle *rand.Rand
	// Lockstep delays each envelope until all earlier ones have arrived.
	Lockstep bool
}

// Run starts all parties, and delivers until nothing is left.
func (n Network) Run() error {
	var sent, routed []Hop
	steps := make([]int, n.Parties)
	send := func(from int, envelopes [][]byte) {
		for _, envelope := range envelopes {
			for to := range n.Parties {
				sent = append(sent, Hop{from, to, steps[from], envelope})
			}
			steps[from]++
		}
	}
	for party := range n.Parties {
		out, err := n.Start(party)
		if err != nil {
			return err
		}
		send(party, out)
	}
	for {
		if len(routed) == 0 || n.Shuffle != nil && !n.Lockstep {
			routed, sent = append(routed, n.route(sent)...), nil
		}
		if len(routed) == 0 {
			return nil
		}
		var hop Hop
		hop, routed = n.next(routed)
		out, err := n.Receive(hop)
		if err != nil {
			return err
		}
		send(hop.To, out)
	}
}

func (n Network) route(sent []Hop) (routed []Hop) {
	if n.Shuffle == nil {
		slices.SortStableFunc(sent, func(a, b Hop) int { return a.To - b.To })
	}
	if n.Route == nil {
		return sent
	}
	for _, hop := range sent {
		for _, envelope := range n.Route(hop) {
			routed = append(routed, Hop{hop.From, hop.To, hop.Step, envelope})
		}
	}
	return routed
}

func (n Network) next(hops []Hop) (next Hop, rest []Hop) {
	if n.Shuffle == nil {
		return hops[0], hops[1:]
	}
	pick, last := n.Shuffle.IntN(len(hops)), len(hops)-1
	next, hops[pick] = hops[pick], hops[last]
	return next, hops[:last]
}
