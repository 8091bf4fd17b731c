package cggmp

import (
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/adversary"
	"github.com/tutti/tutti/signature/ecdsa"
)

func TestNoSignerLeavesUnnamedWithTheSignature(t *testing.T) {
	const partialStep = 6
	signing := func() *adversary.Network { return trioSigning().Network(roundClose, culprit) }
	if err := adversary.CheckExits(signing, culprit, partialStep); err != nil {
		t.Error("signing:", err)
	}
	completing := func() *adversary.Network {
		var parties []ceremony.Protocol
		for holder, signer := range group() {
			parties = append(parties, signer.NewCompletion(presignature(trioPresigning(), holder), []int{0, 1, 2}, nil, ecdsa.SHA256, someMessage))
		}
		return adversary.NewNetwork(0, parties...)
	}
	if err := adversary.CheckExits(completing, culprit, 1); err != nil {
		t.Error("with a presignature:", err)
	}
}
