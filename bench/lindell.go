package main

import (
	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/scheme/lindell"
	"github.com/tutti/tutti/share"
)

func lindellSign() (*contest, error) {
	secret := randomBlocks(1)[0]
	whole, err := share.FromSecret(curve.Secp256k1, secret[:], [32]byte{})
	if err != nil {
		return nil, err
	}
	shares, err := share.Deal(inputSource, whole, 2, 2)
	if err != nil {
		return nil, err
	}
	var setups [2]*lindell.Setup
	for holder, own := range shares {
		setups[holder] = lindell.NewSetup(own, knownPrimes(holder, lindell.PrimesFor(holder)))
	}
	if err := runUntimed(setups[0], setups[1]); err != nil {
		return nil, err
	}
	return paillierContest(31, func(int) []ceremony.Protocol {
		digest := randomBlocks(1)[0]
		return []ceremony.Protocol{setups[0].Signer(nil).NewSigning(nil, digest), setups[1].Signer(nil).NewSigning(nil, digest)}
	})
}
