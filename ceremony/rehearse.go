package ceremony

import (
	"crypto/rand"

	"github.com/tutti/tutti/internal/base/memnet"
)

// Rehearse runs all parties of a protocol in this goroutine, under throwaway
// identities, and returns the first failure. One process then sees every secret,
// so it is for examples and tests.
func Rehearse(protocols ...Protocol) error {
	channel := NewChannel([]byte(rand.Text()))
	configs, ids := make([]Config, len(protocols)), make([]ID, len(protocols))
	for i := range configs {
		var seed [32]byte
		rand.Read(seed[:])
		configs[i] = Config{Channel: channel, Self: NewIdentity(seed), Parties: ids}
		ids[i] = configs[i].Self.ID()
	}
	var runs []*Run
	defer func() {
		for _, run := range runs {
			run.Stop()
		}
	}()
	return memnet.Network{
		Parties: len(protocols),
		Start: func(party int) ([][]byte, error) {
			run, out, err := Start(configs[party], protocols[party])
			if err == nil {
				runs = append(runs, run)
			}
			return out, err
		},
		Receive: func(hop memnet.Hop) ([][]byte, error) {
			letter, err := channel.Open(hop.Envelope)
			if err != nil {
				return nil, err
			}
			return runs[hop.To].Receive(letter)
		},
	}.Run()
}
