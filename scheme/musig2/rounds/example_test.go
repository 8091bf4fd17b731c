package rounds_test

import (
	"crypto/rand"
	"fmt"
	"log"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/scheme/musig2/rounds"
	"github.com/tutti/tutti/signature/bip340"
)

// Two parties in one process make a key and sign. Any transport could carry the envelopes.
func Example() {
	var seeds [2][32]byte
	rand.Read(seeds[0][:])
	rand.Read(seeds[1][:])
	identities := []*ceremony.Identity{ceremony.NewIdentity(seeds[0]), ceremony.NewIdentity(seeds[1])}
	parties := []ceremony.ID{identities[0].ID(), identities[1].ID()}
	group := ceremony.NewChannel([]byte(rand.Text()))

	run := func(name string, protocols ...ceremony.Protocol) {
		channel := group.Sub([]byte(name))
		var runs []*ceremony.Run
		var envelopes [][]byte
		for i, protocol := range protocols {
			r, out, err := ceremony.Start(ceremony.Config{Channel: channel, Self: identities[i], Parties: parties}, protocol)
			if err != nil {
				log.Fatal(err)
			}
			runs, envelopes = append(runs, r), append(envelopes, out...)
		}
		for ; len(envelopes) > 0; envelopes = envelopes[1:] {
			letter, err := channel.Open(envelopes[0])
			if err != nil {
				continue
			}
			for _, r := range runs {
				out, err := r.Receive(letter)
				if err != nil {
					log.Fatal(err)
				}
				envelopes = append(envelopes, out...)
			}
		}
	}

	alice, bob := rounds.NewKeygen(2), rounds.NewKeygen(2)
	run("keygen", alice, bob)

	message := []byte("hello")
	signing := rounds.NewSigning(alice.Share(), nil, message)
	run("first signature", signing, rounds.NewSigning(bob.Share(), nil, message))

	key := alice.Share().Key().XOnly()
	fmt.Println("valid:", bip340.Verify(key[:], message, signing.Signature()) == nil)
	// Output: valid: true
}
