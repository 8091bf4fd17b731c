package main

import (
	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/scheme/frost/rounds"
	"github.com/tutti/tutti/share"
)

// frostGroups is how many distinct keys take turns.
const frostGroups = 64

// frostSign times 2-of-3 BIP 445 signing. Each signer works alone from its share
// and the other's bytes, checks its own signature share, and verifies the result.
func frostSign() (*contest, error) {
	groups, err := dealGroups(frostGroups, 3)
	if err != nil {
		return nil, err
	}
	return protocolContest(8, func(run int) (parties []ceremony.Protocol) {
		signers, message := pairFor(run), randomBlocks(1)[0]
		for _, holder := range signers {
			parties = append(parties, rounds.NewSigning(rounds.BIP340, groups[run%frostGroups][holder], signers, nil, message[:]))
		}
		return parties
	})
}

// frostDKG times the making of a 2-of-3 key on secp256k1.
func frostDKG() (*contest, error) {
	return protocolContest(8, func(int) (parties []ceremony.Protocol) {
		for range 3 {
			parties = append(parties, share.NewKeygen(curve.Secp256k1, 3, 2))
		}
		return parties
	})
}
