package cggmp

import (
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/internal/moduli"
	"github.com/tutti/tutti/scheme/internal/moduli/modulitest"
	"github.com/tutti/tutti/share"
)

func TestSetup(t *testing.T) {
	sweep.Slow(t)
	old := cosigntest.Deal(cosigntest.Rand(t.Name()), curve.P256, 2, 2)
	shares := modulitest.Refresh(old)
	r := cosigntest.Must(adversary.Record(2, func(holder int) ceremony.Suspender {
		return NewSetup(shares[holder], modulitest.Primes(holder, PrimesPerHolder))
	}))
	stored := r.Finished[0].(*Setup).Signer().MarshalSecret()
	signers := []*Signer{cosigntest.Must(ParseSigner(shares[0], stored)), r.Finished[1].(*Setup).Signer()}
	sign(t, signers, []int{0, 1}, old[0].Public().Key(), nil, someDigest)

	for _, other := range []*share.Share{old[0], shares[1]} {
		_, err := ParseSigner(other, stored)
		wantFailure(t, err, ErrOtherShare, ceremony.Aborted)
	}

	in := r.Inbox(0, moduli.RoundProve)
	in[1].Direct = r.Inbox(1, moduli.RoundProve)[0].Direct
	failed, err := r.Replay(0, moduli.RoundProve, in)
	wantFailure(t, err, moduli.ErrFactor, ceremony.Blamed, 1)
	for _, unfinished := range []*Signer{failed.(*Setup).Signer(), r.After(0, moduli.RoundProve).(*Setup).Signer()} {
		if unfinished != nil {
			t.Fatal("an unfinished setup has a signer")
		}
	}
}

func TestRefusedArguments(t *testing.T) {
	for _, signer := range []*Signer{nil, {}} {
		wantUnusable(t, signer.NewSigning([]int{0, 1}, nil, someDigest), errNoSetup)
		wantUnusable(t, signer.NewPresigning([]int{0, 1}, nil), errNoSetup)
	}
	for _, quorum := range [][]int{nil, {0}, {1, 2}, {1, 0}, {0, 0}, {0, 3}} {
		wantUnusable(t, group()[0].NewSigning(quorum, nil, someDigest), cosign.ErrSigners)
	}
	wantUnusable(t, NewSetup(group()[0].own, modulitest.Primes(0, PrimesPerHolder-1)), moduli.ErrPrimes)
	for _, own := range []*share.Share{nil, cosigntest.Must(share.FromSecret(curve.Ed25519, append([]byte{1}, make([]byte, 31)...), [32]byte{}))} {
		wantUnusable(t, NewSetup(own, nil), cosign.ErrShare)
		_, err := ParseSigner(own, group()[0].MarshalSecret())
		wantFailure(t, err, cosign.ErrShare, ceremony.Aborted)
	}
}
