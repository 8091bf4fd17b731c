package rounds

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"
	btcmusig "github.com/btcsuite/btcd/btcec/v2/schnorr/musig2"

	"github.com/tutti/tutti/internal/base/taghash"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/scheme/musig2"
	"github.com/tutti/tutti/share/derive"
)

func btcecKeys(t *testing.T, share *Share) (keys []*btcec.PublicKey) {
	for _, key := range share.keys {
		parsed, err := btcec.ParsePubKey(key[:])
		if err != nil {
			t.Fatal(err)
		}
		keys = append(keys, parsed)
	}
	return keys
}

func TestTweakedSignaturesVerifyUnderTheTweakedKey(t *testing.T) {
	shares := makeShares(t, 2)
	parities := map[byte]bool{}
	for i := range 8 {
		tweak := [32]byte{0: byte(i), 31: byte(i)}
		want, _, _, err := btcmusig.AggregateKeys(btcecKeys(t, shares[0]), true, btcmusig.WithKeyTweaks(btcmusig.KeyTweakDesc{Tweak: tweak}))
		if err != nil {
			t.Fatal(err)
		}
		parities[want.FinalKey.SerializeCompressed()[0]] = true
		signing := NewSigning(shares[0], derive.NewTweak(tweak[:]), message)
		run(t, adversary.NewNetwork(i, signing, NewSigning(shares[1], derive.NewTweak(tweak[:]), message)))
		signature, err := schnorr.ParseSignature(signing.Signature())
		if err != nil || !signature.Verify(message, want.FinalKey) || !bytes.Equal(signing.PublicKey(), schnorr.SerializePubKey(want.FinalKey)) {
			t.Errorf("tweak %x: btcec rejects the signature or the key (%v)", tweak, err)
		}
	}
	if len(parities) != 2 {
		t.Error("the tweaked keys all had one parity")
	}
}

func TestSignersMustAgreeOnTheTweak(t *testing.T) {
	shares := makeShares(t, 2)
	for _, other := range [][]byte{nil, bytes.Repeat([]byte{2}, 32)} {
		n := adversary.NewNetwork(1, NewSigning(shares[0], derive.NewTweak(bytes.Repeat([]byte{1}, 32)), message), NewSigning(shares[1], derive.NewTweak(other), message))
		for _, party := range run(t, n).Parties {
			if party.Err == nil || !strings.Contains(party.Err.Error(), "a different derived key") || len(party.Sent) > 1 {
				t.Errorf("got %v after %d letters", party.Err, len(party.Sent))
			}
		}
	}
}

func TestInvalidTweakEndsTheRunBeforeANonceExists(t *testing.T) {
	shares := makeShares(t, 2)
	var cancelling btcec.ModNScalar
	for i, share := range shares {
		secret := share.secret.Bytes()
		own, _ := btcec.PrivKeyFromBytes(secret[:])
		cancelling.Add(own.Key.Mul(coefficient(share, i)))
	}
	negated := cancelling.Negate().Bytes()
	for _, c := range []struct {
		tweak []byte
		want  error
	}{
		{[]byte{1}, musig2.ErrLength},
		{make([]byte, 33), musig2.ErrLength},
		{btcec.S256().N.Bytes(), musig2.ErrTweakRange},
		{negated[:], musig2.ErrInfiniteKey},
	} {
		signing := NewSigning(shares[0], derive.NewTweak(c.tweak), message)
		party := run(t, adversary.NewNetwork(1, signing, NewSigning(shares[1], derive.NewTweak(c.tweak), message))).Parties[0]
		if !errors.Is(party.Err, c.want) || signing.PublicKey() != nil || signing.Signature() != nil {
			t.Errorf("want %v, got %v", c.want, party.Err)
		}
	}
}

// coefficient is a party's KeyAgg coefficient in a group of two.
func coefficient(share *Share, party int) *btcec.ModNScalar {
	sorted := share.key.Signers()
	a := new(btcec.ModNScalar).SetInt(1)
	if share.keys[party] == sorted[0] {
		list := taghash.New("KeyAgg list").Sum(sorted[0][:], sorted[1][:])
		sum := taghash.New("KeyAgg coefficient").Sum(list[:], sorted[0][:])
		a.SetBytes(&sum)
	}
	return a
}
