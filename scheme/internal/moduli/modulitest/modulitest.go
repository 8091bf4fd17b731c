// Package modulitest deals what a setup would store, without its proofs and from
// primes that everyone knows. It is for tests only.
package modulitest

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/fixedprimes"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/sim/lockstep"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/internal/moduli"
	"github.com/tutti/tutti/scheme/safeprime"
	"github.com/tutti/tutti/share"
)

// prime is a holder's own for the first four holders. Later ones pair the same primes anew.
func prime(holder, index int) []byte {
	return fixedprimes.Bytes((4*holder + index*(1+holder/4)) % fixedprimes.Count)
}

func modulus(holder, index int) *paillier.Modulus {
	return cosigntest.Must(paillier.NewModulus(bignum.FromBytes(prime(holder, 2*index)), bignum.FromBytes(prime(holder, 2*index+1))))
}

// Primes returns a holder's primes, for a real setup.
func Primes(holder, count int) (primes []*safeprime.Prime) {
	for index := range count {
		primes = append(primes, cosigntest.Must(safeprime.Restore(custody.Grant(), prime(holder, index))))
	}
	return primes
}

// Key returns the Paillier key that [Deal] gives a holder.
func Key(holder int) *paillier.Key { return cosigntest.Must(paillier.NewKey(modulus(holder, 1))) }

// Random returns a stream that depends on its labels alone.
func Random(labels ...any) *hedge.Stream {
	seed := cosigntest.Block(cosigntest.Rand(labels...))
	return hedge.Expand(&seed, "modulitest")
}

// Deal returns what each holder would have stored. It spells the format out
// again, so that a change to it is noticed.
func Deal(layout moduli.Layout, shares []*share.Share, extra []byte) (stored [][]byte) {
	var published, secrets []any
	for holder := range shares {
		n := modulus(holder, 0)
		pedersen, key := paillier.GeneratePedersen(n, Random(holder)), []byte{}
		if layout.HasKey(holder) {
			key = modulus(holder, 1).Bytes()
		}
		var primes [][]byte
		for index := range layout.Primes(holder) {
			primes = append(primes, prime(holder, index))
		}
		published = append(published, [][]byte{n.Bytes(), n.Encode(pedersen.S), n.Encode(pedersen.T), key})
		secrets = append(secrets, []any{primes, n.Encode(pedersen.Lambda)})
	}
	for holder, own := range shares {
		binding := transcript.Sum("tutti/moduli/binding", []byte(layout.Scheme), own.Public().Marshal(), transcript.Int(holder))
		stored = append(stored, wire.MarshalVersion(1, []any{binding[:], published, secrets[holder], append([]byte{}, extra...)}))
	}
	return stored
}

// NonUnits lists what must not pass for a ciphertext under a holder's key.
func NonUnits(holder int) map[string][]byte {
	key := Key(holder)
	p, _ := key.N.Primes()
	return map[string][]byte{
		"zero": make([]byte, paillier.CiphertextSize), "N": key.N2.Encode(key.N.Nat()), "N squared": key.N2.Encode(key.N2.Nat()),
		"a multiple of p":        key.N2.Encode(p.Lsh(5)),
		"-1 in two's complement": bytes.Repeat([]byte{0xff}, paillier.CiphertextSize),
	}
}

// Beyond returns x + q·2^bits, which is still x on the curve.
func Beyond(c curve.Name, x bignum.Nat, bits int) bignum.Nat {
	return x.Add(bignum.FromBytes(cosigntest.Order(c).Bytes()).Lsh(bits))
}

// Refresh returns the next epoch's shares.
func Refresh(old []*share.Share) (shares []*share.Share) {
	var parties []ceremony.Protocol
	for _, own := range old {
		parties = append(parties, share.NewRefresh(own))
	}
	if err := lockstep.Start([32]byte{1}, cosigntest.Rand("refresh"), parties...).Finish(); err != nil {
		panic(err)
	}
	for _, party := range parties {
		shares = append(shares, party.(*share.Refresh).Share())
	}
	return shares
}

// WantHidden demands that each value prints as a placeholder, under every verb.
func WantHidden(t testing.TB, values ...any) {
	t.Helper()
	for _, value := range values {
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%x", "%d"} {
			if text := fmt.Sprintf(verb, value); len(text) > 40 || !strings.HasSuffix(text, "(hidden)") {
				t.Errorf("%T prints %d bytes under %s", value, len(text), verb)
			}
		}
	}
}

// Search stands in for [safeprime.Search]. Each call gets the next holder's primes.
func Search() func(context.Context, int, func(safeprime.Progress)) ([]*safeprime.Prime, error) {
	holder := -1
	return func(_ context.Context, count int, _ func(safeprime.Progress)) ([]*safeprime.Prime, error) {
		holder++
		return Primes(holder, count), nil
	}
}
