package lindell

import (
	"errors"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/internal/moduli"
	"github.com/tutti/tutti/scheme/internal/moduli/modulitest"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/share/derive"
)

func TestSigning(t *testing.T) {
	sweep.Slow(t)
	for _, c := range cosigntest.Curves {
		signers := deal(c, nil)
		for i, digest := range cosigntest.EdgeDigests(c) {
			key, tweak := signers[0].own.Public().Key(), []byte(nil)
			if i%2 == 1 {
				key, tweak = cosigntest.Child(signers[0].own.Public(), i)
			}
			t.Logf("%+v", sign(t, signers, key, tweak, digest))
		}
	}
}

func TestPausingAfterEveryRound(t *testing.T) {
	for _, run := range recorded().Finished {
		if err := soundEnd(0)(run, nil); err != nil {
			t.Fatal(err)
		}
	}
}

func TestHoldersMustAgreeOnTerms(t *testing.T) {
	otherSetup := deal(curve.Secp256k1, one.Add)[helper]
	for term, theirs := range map[string]*Signing{
		"message":              couple()[helper].NewSigning(nil, [32]byte{}),
		"derived key":          couple()[helper].NewSigning(derive.NewTweak(k256Group.NewScalar(1).Bytes()), someDigest),
		"set of Paillier keys": otherSetup.NewSigning(nil, someDigest),
	} {
		err := ceremony.Rehearse(couple()[owner].NewSigning(nil, someDigest), theirs)
		if differs, ok := errors.AsType[*ceremony.TermError](err); !ok || differs.Term != term {
			t.Errorf("another %s: %v", term, err)
		}
	}
}

func TestRefusedArguments(t *testing.T) {
	own := couple()[owner].own
	for _, signer := range []*Signer{nil, {}} {
		wantFailure(t, signer.NewSigning(nil, someDigest).Err(), errNoSetup, ceremony.Aborted)
	}
	wantFailure(t, NewSetup(own, modulitest.Primes(owner, PrimesFor(helper))).Err(), moduli.ErrPrimes, ceremony.Aborted)
	for other, cause := range map[*share.Share]error{
		nil: cosign.ErrShare,
		cosigntest.Deal(cosigntest.Rand(), curve.Secp256k1, 2, 3)[0]: errPair,
		cosigntest.Deal(cosigntest.Rand(), curve.Secp256k1, 1, 2)[0]: errPair,
	} {
		wantFailure(t, NewSetup(other, nil).Err(), cause, ceremony.Aborted)
		_, err := ParseSigner(other, couple()[owner].MarshalSecret(), nil)
		wantFailure(t, err, cause, ceremony.Aborted)
	}
	_, err := ParseSigner(own, modulitest.Deal(layout, []*share.Share{own, couple()[helper].own}, modulitest.NonUnits(owner)["N"])[owner], nil)
	wantFailure(t, err, paillier.ErrUnit, ceremony.Aborted)
	_, err = couple()[owner].NewSigning(nil, someDigest).Round(recorded().Session(helper, 1), 1, nil)
	wantFailure(t, err, errPlace, ceremony.Aborted)
}

func TestSecretsDoNotPrint(t *testing.T) {
	s := couple()[owner]
	modulitest.WantHidden(t, s, *s, NewSetup(s.own, modulitest.Primes(owner, PrimesFor(owner))), recorded().After(owner, roundOpen))
}
