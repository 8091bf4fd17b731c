package adversary

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/ceremony"
)

// CheckExits has a cheater take everyone's letters of a step, and send one of
// another session in place of its own. It fails unless each honest party then
// waits for the cheater alone. network must return a new one each time.
func CheckExits(network func() *Network, cheater, step int) error {
	for _, asHello := range []bool{true, false} {
		n := network()
		n.Lockstep = true
		n.Route = func(hop Hop) [][]byte {
			if hop.From != cheater || hop.Step < step {
				return [][]byte{hop.Envelope}
			}
			return [][]byte{n.Seal(cheater, ofAnotherSession(n.Parties[cheater].Sent[0], hop.Letter, asHello))}
		}
		if err := n.Run(); err != nil {
			return err
		}
		for i, party := range n.Parties {
			if i != cheater && (party.Err != nil || !slices.Equal(party.Run.Missing(), []int{cheater})) {
				return errors.Join(fmt.Errorf("party %d lets party %d leave unnamed at letter %d (by a hello: %v)", i, cheater, step, asHello), party.Err)
			}
		}
	}
	return nil
}

func ofAnotherSession(hello, letter ceremony.Letter, asHello bool) ceremony.Letter {
	if asHello {
		hello.Body = bytes.Clone(hello.Body)
		hello.Body[5] ^= 1 // one of its fresh bytes
		return hello
	}
	letter.Subject = bytes.Clone(letter.Subject)
	letter.Subject[0] ^= 1
	return letter
}

func (c *checker) exits() error {
	return CheckExits(c.network, c.seed%c.Parties, len(c.sample.Parties[0].Sent)-1)
}
