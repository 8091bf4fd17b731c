package main

import (
	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/scheme/dkls"
)

const dklsGroups = 8

// dklsSign times 2-of-3 signing, over links that are ready or made in the run.
func dklsSign(warm bool) func() (*contest, error) {
	return func() (*contest, error) {
		groups, err := dealGroups(dklsGroups, 3)
		if err != nil {
			return nil, err
		}
		var signers [dklsGroups][3]*dkls.Signer
		parties := func(group int, quorum []int) (parties []ceremony.Protocol) {
			digest := randomBlocks(1)[0]
			for _, holder := range quorum {
				if !warm {
					signers[group][holder].DropLinks()
				}
				parties = append(parties, signers[group][holder].NewSigning(quorum, nil, digest))
			}
			return parties
		}
		for group, shares := range groups {
			for holder, own := range shares {
				if signers[group][holder], err = dkls.NewSigner(own); err != nil {
					return nil, err
				}
			}
			if _, err := runProtocol(parties(group, []int{0, 1, 2})); err != nil {
				return nil, err
			}
		}
		runs := 1
		if warm {
			runs = 4
		}
		return protocolContest(runs, func(run int) []ceremony.Protocol { return parties(run%dklsGroups, pairFor(run)) })
	}
}
