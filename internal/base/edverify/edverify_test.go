package edverify

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha512"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"filippo.io/edwards25519"
)

func tableOf(key []byte) *table {
	point, err := new(edwards25519.Point).SetBytes(key)
	if err != nil {
		return nil
	}
	return newTable(point.Negate(point))
}

func randomScalar(random *rand.ChaCha8) *edwards25519.Scalar {
	wide := make([]byte, 64)
	_, _ = random.Read(wide)
	s, _ := new(edwards25519.Scalar).SetUniformBytes(wide)
	return s
}

// smallPoints finds all eight, as l·P = (l-1)·P + P.
func smallPoints(random *rand.ChaCha8) (small []*edwards25519.Point) {
	minusOne, _ := new(edwards25519.Scalar).SetCanonicalBytes(append([]byte{1}, make([]byte, 31)...))
	minusOne.Negate(minusOne)
	for len(small) < 8 {
		p, err := new(edwards25519.Point).SetBytes(randomScalar(random).Bytes())
		if err != nil {
			continue
		}
		p.Add(p, new(edwards25519.Point).ScalarMult(minusOne, p))
		if !slices.ContainsFunc(small, func(q *edwards25519.Point) bool { return q.Equal(p) == 1 }) {
			small = append(small, p)
		}
	}
	return small
}

func TestEveryDigitInEveryWindow(t *testing.T) {
	for window := range windows {
		for digit := range 2 * maxDigit {
			for _, fill := range []byte{0, 0xff} { // with and without a carry
				scalar := make([]byte, 33)
				for bit := range (window + 1) * windowBits {
					value := fill & 1
					if bit >= window*windowBits {
						value = byte(digit>>(bit-window*windowBits)) & 1
					}
					scalar[bit/8] |= value << (bit % 8)
				}
				s, err := new(edwards25519.Scalar).SetCanonicalBytes(scalar[:32])
				if err != nil || scalar[32] != 0 {
					continue
				}
				sum := identity()
				baseTable().varTimeAddMultiple(&sum, s.Bytes())
				if sum.bytes() != [32]byte(new(edwards25519.Point).ScalarBaseMult(s).Bytes()) {
					t.Fatalf("%x times the base point is wrong", scalar)
				}
			}
		}
	}
}

// Verifiers disagree on torsion and on unreduced encodings, so each kind is tried.
func TestAgreesWithTheStandardLibraryOnOddPoints(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	small, zero := smallPoints(random), edwards25519.NewScalar()
	unreducedIdentity := slices.Concat([]byte{0xee}, bytes.Repeat([]byte{0xff}, 30), []byte{0x7f})
	signedIdentity := slices.Concat([]byte{1}, make([]byte, 30), []byte{0x80})
	type pair struct {
		secret  *edwards25519.Scalar
		encoded []byte
	}
	pairs := []pair{{zero, unreducedIdentity}, {zero, signedIdentity}}
	for _, torsion := range small {
		secret := randomScalar(random)
		point := new(edwards25519.Point).ScalarBaseMult(secret)
		pairs = append(pairs, pair{zero, torsion.Bytes()}, pair{secret, point.Add(point, torsion).Bytes()})
	}
	verdicts := map[bool]int{}
	for _, key := range pairs {
		negatedKey := tableOf(key.encoded)
		for _, nonce := range pairs {
			for i := range 4 {
				message := []byte{byte(i)}
				digest := sha512.Sum512(slices.Concat(nonce.encoded, key.encoded, message))
				s, _ := new(edwards25519.Scalar).SetUniformBytes(digest[:])
				signature := slices.Concat(nonce.encoded, s.MultiplyAdd(s, key.secret, nonce.secret).Bytes())
				want := ed25519.Verify(key.encoded, message, signature)
				if verify(negatedKey, [32]byte(key.encoded), message, signature) != want {
					t.Fatalf("key %x, signature %x: want %v", key.encoded, signature, want)
				}
				verdicts[want]++
			}
		}
	}
	if verdicts[true] < 50 || verdicts[false] < 50 {
		t.Errorf("the cases are one-sided: %v", verdicts)
	}
}

func TestAKeyWithATableRefusesEveryChange(t *testing.T) {
	private, message := ed25519.NewKeyFromSeed(bytes.Repeat([]byte{2}, 32)), []byte("message")
	key, signature := [32]byte(private[32:]), ed25519.Sign(private, message)
	for range earnedAfter {
		Verify(key, nil, signature)
	}
	if frequent.table(key) != nil {
		t.Fatal("invalid signatures have earned a table")
	}
	var group sync.WaitGroup
	for range 2 * earnedAfter {
		group.Go(func() {
			if !Verify(key, message, signature) {
				t.Error("a valid signature is refused")
			}
		})
	}
	if group.Wait(); frequent.table(key) == nil {
		t.Fatal("the key has no table")
	}
	for bit := range 8 * len(signature) {
		changed := bytes.Clone(signature)
		if changed[bit/8] ^= 1 << (bit % 8); Verify(key, message, changed) {
			t.Errorf("bit %d does not matter", bit)
		}
	}
	unreduced, carry := bytes.Clone(signature), 1
	one, _ := new(edwards25519.Scalar).SetCanonicalBytes(append([]byte{1}, make([]byte, 31)...))
	for i, b := range one.Negate(one).Bytes() {
		carry += int(unreduced[32+i]) + int(b)
		unreduced[32+i], carry = byte(carry), carry>>8
	}
	for _, other := range [][]byte{nil, signature[:63], append(signature[:64:64], 0), unreduced} {
		if Verify(key, message, other) {
			t.Errorf("%x verifies", other)
		}
	}
	if Verify(key, message[1:], signature) {
		t.Error("the message does not matter")
	}
}

func TestKeysAreForgottenPastTheLimit(t *testing.T) {
	var s signers
	for i := range 3 * maxKeys {
		if s.count([32]byte{byte(i), byte(i >> 8)}); len(s.byKey) > maxKeys {
			t.Fatalf("%d keys are kept", len(s.byKey))
		}
	}
}

func BenchmarkVerify(b *testing.B) {
	private := ed25519.NewKeyFromSeed(make([]byte, 32))
	key, signature := [32]byte(private[32:]), ed25519.Sign(private, nil)
	for name, do := range map[string]func(){
		"standard":       func() { ed25519.Verify(key[:], nil, signature) },
		"with a table":   func() { Verify(key, nil, signature) },
		"making a table": func() { tableOf(key[:]) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				do()
			}
		})
	}
}
