package ceremony_test

import (
	"crypto/rand"
	"fmt"
	"log"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/share"
)

func ExampleChannel() {
	var seed [32]byte
	rand.Read(seed[:])
	alice := ceremony.NewIdentity(seed)
	channel := ceremony.NewChannel([]byte(rand.Text()))

	envelope := channel.Seal(alice, "greeting", nil, []byte("hello"))
	letter, _ := channel.Open(envelope)
	fmt.Printf("%s, from alice: %v\n", letter.Body, letter.From == alice.ID())

	envelope[len(envelope)-1] ^= 1
	_, err := channel.Open(envelope)
	fmt.Println(err)
	// Output:
	// hello, from alice: true
	// not an authentic envelope of this channel
}

// Two parties make a key. Any transport could carry the envelopes, in any order.
func ExampleStart() {
	var seeds [2][32]byte
	rand.Read(seeds[0][:])
	rand.Read(seeds[1][:])
	identities := []*ceremony.Identity{ceremony.NewIdentity(seeds[0]), ceremony.NewIdentity(seeds[1])}
	config := ceremony.Config{
		Channel: ceremony.NewChannel([]byte(rand.Text())),
		Parties: []ceremony.ID{identities[0].ID(), identities[1].ID()},
	}

	var runs []*ceremony.Run
	var envelopes [][]byte
	for _, config.Self = range identities {
		run, out, err := ceremony.Start(config, share.NewKeygen(curve.Ed25519, 2, 2))
		if err != nil {
			log.Fatal(err)
		}
		runs, envelopes = append(runs, run), append(envelopes, out...)
	}
	for ; len(envelopes) > 0; envelopes = envelopes[1:] {
		letter, err := config.Channel.Open(envelopes[0])
		if err != nil {
			continue // an outsider's
		}
		for _, run := range runs {
			out, err := run.Receive(letter)
			if envelopes = append(envelopes, out...); err != nil {
				log.Fatal(err)
			}
		}
	}
	fmt.Println(runs[0].Done(), runs[1].Done())
	// Output: true true
}
