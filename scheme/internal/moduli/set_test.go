package moduli

import (
	"bytes"
	"errors"
	"testing"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/fixedprimes"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
)

func TestASetRoundTrips(t *testing.T) {
	set := must(layout.Parse(shares[victim], victimsSet().MarshalSecret()))
	plain := set.Term().Value
	set.SetExtra([]byte("extra"))
	again := must(layout.Parse(shares[victim], set.MarshalSecret()))
	if string(again.Extra()) != "extra" || !bytes.Equal(again.MarshalSecret(), set.MarshalSecret()) {
		t.Error("the set changed in storage")
	}
	key := again.Holders[victim].Key
	if !key.Decrypt(key.Encrypt(fixed(15), fixed(14))).Equal(fixed(15)).Bool() {
		t.Error("the stored key does not decrypt")
	}
	term := again.Term().Value
	if bytes.Equal(term, plain) || !bytes.Contains(term, again.Holders[cheater].Key.N.Bytes()) || bytes.Contains(term, fixedprimes.Bytes(0)) {
		t.Error("the term is not just what is public")
	}
}

func TestAStoredSetIsChecked(t *testing.T) {
	data := victimsSet().MarshalSecret()
	for name, c := range map[string]struct {
		change func(*stored)
		want   error
	}{
		"a holder missing":  {func(s *stored) { s.Holders = s.Holders[:2] }, ErrOtherShare},
		"a holder too many": {func(s *stored) { s.Holders = append(s.Holders, s.Holders[cheater]) }, ErrOtherShare},
		"a prime missing":   {func(s *stored) { s.Own.Primes = s.Own.Primes[:3] }, ErrInconsistent},
		"a prime too many":  {func(s *stored) { s.Own.Primes = append(s.Own.Primes, fixedprimes.Bytes(15)) }, ErrInconsistent},
		"a padded prime":    {func(s *stored) { s.Own.Primes[2] = append([]byte{0}, s.Own.Primes[2]...) }, ErrInconsistent},
		"a Pedersen prime":  {func(s *stored) { s.Own.Primes[0] = fixedprimes.Bytes(15) }, ErrInconsistent},
		"a Paillier prime":  {func(s *stored) { s.Own.Primes[3] = fixedprimes.Bytes(15) }, ErrInconsistent},
		"p = q":             {func(s *stored) { s.Own.Primes[3] = s.Own.Primes[2] }, ErrInconsistent},
		"the logarithm":     {func(s *stored) { s.Own.Lambda[383] ^= 1 }, ErrInconsistent},
		"a padded one":      {func(s *stored) { s.Own.Lambda = append([]byte{0}, s.Own.Lambda...) }, ErrInconsistent},
		"own s":             {func(s *stored) { s.Holders[victim].S[383] ^= 1 }, ErrInconsistent},
		"own key":           {func(s *stored) { s.Holders[victim].Paillier = s.Holders[cheater].Paillier }, ErrInconsistent},
		"a peer's size":     {func(s *stored) { s.Holders[cheater].Paillier[0] = 0x3f }, paillier.ErrSize},
		"a peer's base":     {func(s *stored) { clear(s.Holders[keyless].T) }, paillier.ErrUnit},
	} {
		s := must(layout.Parse(shares[victim], data)).stored
		c.change(&s)
		if _, err := layout.Parse(shares[victim], wire.MarshalVersion(storedVersion, s)); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	refusal := func(_ *Set, err error) error { return err }
	otherKey := cosigntest.Deal(cosigntest.Rand("other"), curve.Secp256k1, 2, 3)
	for name, c := range map[string][2]error{
		"another holder":  {refusal(layout.Parse(shares[cheater], data)), ErrOtherShare},
		"another key":     {refusal(layout.Parse(otherKey[victim], data)), ErrOtherShare},
		"another scheme":  {refusal(Layout{"other", layout.HasKey}.Parse(shares[victim], data)), ErrOtherShare},
		"another version": {refusal(layout.Parse(shares[victim], wire.MarshalVersion(2, victimsSet().stored))), wire.ErrVersion},
		"truncated":       {refusal(layout.Parse(shares[victim], data[:len(data)-1])), wire.ErrMalformed},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(victimsSet().MarshalSecret())
	f.Add(wire.MarshalVersion(storedVersion, stored{Binding: layout.binding(shares[victim]), Holders: make([]published, 3)}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if set, err := layout.Parse(shares[victim], data); err == nil && !bytes.Equal(set.MarshalSecret(), data) {
			t.Error("a set has two encodings")
		}
	})
}
