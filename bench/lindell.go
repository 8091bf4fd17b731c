package main

import (
	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/scheme/lindell"
)

func lindellSign() (*contest, error) {
	groups, err := dealGroups(1, 2)
	if err != nil {
		return nil, err
	}
	var setups [2]*lindell.Setup
	for holder, own := range groups[0] {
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
