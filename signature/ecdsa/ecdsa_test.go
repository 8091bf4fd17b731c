package ecdsa_test

import (
	"bytes"
	"errors"
	"math/big"
	"slices"
	"testing"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
	decred "github.com/decred/dcrd/dcrec/secp256k1/v4/ecdsa"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/signature/ecdsa"
)

var allOnes = new(big.Int).SetBytes(bytes.Repeat([]byte{0xff}, 32))

// The first byte of one of decred's compact signatures is this plus the recovery id.
const compactOffset = 31

// accepts checks everything that must be true of a valid signature, and for its twin.
func (on reference) accepts(t *testing.T, key point, digest [32]byte, sig ecdsa.Signature, id byte) {
	t.Helper()
	twin := join(new(big.Int).SetBytes(sig[:32]), on.neg(new(big.Int).SetBytes(sig[32:])))
	for sig, id := range map[ecdsa.Signature]byte{sig: id, twin: id ^ 1} {
		for _, encoding := range [][]byte{key.compressed(), key.uncompressed()} {
			if err := on.verify(t, encoding, digest, sig); err != nil {
				t.Fatalf("%x: %v", sig, err)
			}
			if got, err := ecdsa.RecoveryID(on.name, encoding, digest, sig); err != nil || got != id {
				t.Fatalf("%x: recovery id %d, %v; want %d", sig, got, err, id)
			}
		}
		for tried := range byte(4) {
			if got, err := ecdsa.Recover(on.name, digest, sig, tried); bytes.Equal(got, key.compressed()) != (tried == id) {
				t.Fatalf("%x has id %d, and %d recovers %x, %v", sig, id, tried, got, err)
			}
		}
		if on.name == curve.Secp256k1 {
			got, _, err := decred.RecoverCompact(append([]byte{compactOffset + id}, sig[:]...), digest[:])
			if err != nil || !bytes.Equal(got.SerializeCompressed(), key.compressed()) {
				t.Fatalf("%x: decred recovers another key: %v", sig, err)
			}
		}
	}
}

func TestValidAndDamagedSignatures(t *testing.T) {
	onBothCurves(t, func(t *testing.T, on reference) {
		digests := []*big.Int{new(big.Int), big.NewInt(1), plus(on.n, -1), on.n, plus(on.n, 1), allOnes}
		for len(digests) < 64 {
			digests = append(digests, on.scalar())
		}
		for i, value := range digests {
			secret, digest := on.scalar(), fixed(value)
			key := on.baseMul(secret)
			sig, id := on.sign(secret, digest)
			on.accepts(t, key, digest, sig, id)

			damaged, otherDigest := sig, digest
			damaged[i] ^= 1
			otherDigest[i/2] ^= 1
			for what, err := range map[string]error{
				"signature": on.verify(t, key.compressed(), digest, damaged),
				"digest":    on.verify(t, key.compressed(), otherDigest, sig),
				"key":       on.verify(t, on.baseMul(plus(secret, 1)).compressed(), digest, sig),
			} {
				if !errors.Is(err, ecdsa.ErrMismatch) {
					t.Errorf("with another %s: %v", what, err)
				}
			}
		}
	})
}

func TestSignaturesMadeByDecred(t *testing.T) {
	on := references()[0]
	for range 32 {
		secret, digest := on.scalar(), fixed(on.scalar())
		private := secp256k1.PrivKeyFromBytes(secret.Bytes())
		compact := decred.SignCompact(private, digest[:], true)
		sig := ecdsa.Signature(compact[1:])
		on.accepts(t, on.baseMul(secret), digest, sig, compact[0]-compactOffset)
		if der := decred.Sign(private, digest[:]).Serialize(); !bytes.Equal(sig.DER(), der) || !ecdsa.IsLowS(on.name, sig) {
			t.Errorf("%x is high, or its DER is not %x", sig, der)
		}
	}
}

func TestNoncePointAboveTheOrder(t *testing.T) {
	onBothCurves(t, func(t *testing.T, on reference) {
		for step, x := range map[int64]*big.Int{1: plus(on.n, 1), -1: plus(on.Params().P, -1)} {
			for on.lift(x).y == nil {
				x = plus(x, step)
			}
			nonce, s, digest := on.lift(x), on.scalar(), on.scalar()
			key := on.keyFor(nonce, s, digest)
			on.accepts(t, key, fixed(digest), join(on.reduce(x), s), 2+byte(nonce.y.Bit(0)))
			if err := on.verify(t, key.compressed(), fixed(digest), join(x, s)); !errors.Is(err, ecdsa.ErrRRange) {
				t.Errorf("with r not reduced: %v", err)
			}
		}
	})
}

func TestNoncePointAtInfinity(t *testing.T) {
	onBothCurves(t, func(t *testing.T, on reference) {
		secret, r := on.scalar(), on.scalar()
		err := on.verify(t, on.baseMul(secret).compressed(), fixed(on.neg(on.mul(r, secret))), join(r, on.scalar()))
		if !errors.Is(err, ecdsa.ErrRInfinite) {
			t.Error(err)
		}
	})
}

func TestScalarsOutOfRange(t *testing.T) {
	onBothCurves(t, func(t *testing.T, on reference) {
		// With s = 1 valid, only the range check stands against s = order + 1.
		nonce, one, digest := on.baseMul(on.scalar()), big.NewInt(1), on.scalar()
		key := on.keyFor(nonce, one, digest)
		on.accepts(t, key, fixed(digest), join(nonce.x, one), byte(nonce.y.Bit(0)))
		for _, bad := range []*big.Int{new(big.Int), on.n, plus(on.n, 1), allOnes} {
			for want, sig := range map[error]ecdsa.Signature{ecdsa.ErrRRange: join(bad, one), ecdsa.ErrSRange: join(nonce.x, bad)} {
				_, lowErr := ecdsa.LowS(on.name, sig)
				_, recoverErr := ecdsa.Recover(on.name, fixed(digest), sig, 0)
				for _, err := range []error{on.verify(t, key.compressed(), fixed(digest), sig), lowErr, recoverErr} {
					if !errors.Is(err, want) {
						t.Errorf("%x: got %v, want %v", sig, err, want)
					}
				}
				if ecdsa.IsLowS(on.name, sig) {
					t.Errorf("%x passes for low", sig)
				}
			}
		}
	})
}

func TestLowSAtItsBoundaries(t *testing.T) {
	onBothCurves(t, func(t *testing.T, on reference) {
		half := new(big.Int).Rsh(on.n, 1)
		for _, s := range []*big.Int{big.NewInt(1), plus(half, -1), half} {
			nonce, digest := on.baseMul(on.scalar()), on.scalar()
			low, high := join(nonce.x, s), join(nonce.x, on.neg(s))
			on.accepts(t, on.keyFor(nonce, s, digest), fixed(digest), low, byte(nonce.y.Bit(0)))
			for _, sig := range []ecdsa.Signature{low, high} {
				if got, err := ecdsa.LowS(on.name, sig); err != nil || got != low || ecdsa.IsLowS(on.name, sig) != (sig == low) {
					t.Errorf("%x became %x, %v", sig, got, err)
				}
			}
		}
	})
}

func TestBadKeys(t *testing.T) {
	onBothCurves(t, func(t *testing.T, on reference) {
		secret, digest := on.scalar(), fixed(on.scalar())
		key := on.baseMul(secret)
		sig, _ := on.sign(secret, digest)
		small := big.NewInt(1)
		for on.lift(small).y == nil {
			small = plus(small, 1)
		}
		unreduced := point{new(big.Int).Add(small, on.Params().P), on.lift(small).y}
		for want, encodings := range map[error][][]byte{
			ecdsa.ErrPublicKeyLength: {nil, {0}, key.compressed()[1:], key.uncompressed()[1:], append(key.compressed(), 0)},
			ecdsa.ErrPublicKey: {
				make([]byte, 33), make([]byte, 65), key.uncompressed()[:33], unreduced.compressed(), unreduced.uncompressed(),
				point{key.x, plus(key.y, 2)}.uncompressed(),
				slices.Concat([]byte{6 + byte(key.y.Bit(0))}, key.uncompressed()[1:]), // the hybrid form
			},
		} {
			for _, encoding := range encodings {
				if err := ecdsa.Verify(on.name, encoding, digest, sig); !errors.Is(err, want) {
					t.Errorf("%x: got %v, want %v", encoding, err, want)
				}
			}
		}
	})
}

func TestRecoverRefuses(t *testing.T) {
	onBothCurves(t, func(t *testing.T, on reference) {
		k, s, offCurve := on.scalar(), on.scalar(), big.NewInt(1)
		for on.lift(offCurve).y != nil {
			offCurve = plus(offCurve, 1)
		}
		nonce := on.baseMul(k)
		gx := on.Params().Gx
		wraps := new(big.Int).Add(gx, plus(new(big.Int).Sub(allOnes, on.n), 1))
		for name, c := range map[string]struct {
			r, digest *big.Int
			id        byte
			want      error
		}{
			"id of 4":               {nonce.x, s, 4, ecdsa.ErrRecoveryID},
			"r off the curve":       {offCurve, s, 0, ecdsa.ErrNoKey},
			"x at the field's size": {new(big.Int).Sub(on.Params().P, on.n), s, 2, ecdsa.ErrNoKey},
			"x wraps onto a point":  {wraps, s, 2, ecdsa.ErrNoKey},
			"key at infinity":       {nonce.x, on.mul(s, k), byte(nonce.y.Bit(0)), ecdsa.ErrNoKey},
		} {
			if _, err := ecdsa.Recover(on.name, fixed(c.digest), join(c.r, s), c.id); !errors.Is(err, c.want) {
				t.Errorf("%s: got %v, want %v", name, err, c.want)
			}
		}
	})
}

func TestOtherCurvesAreRefused(t *testing.T) {
	sig := join(big.NewInt(1), big.NewInt(1))
	_, lowErr := ecdsa.LowS(curve.Ed25519, sig)
	_, recoverErr := ecdsa.Recover("", [32]byte{}, sig, 0)
	for _, err := range []error{lowErr, recoverErr, ecdsa.Verify(curve.Ed448, nil, [32]byte{}, sig)} {
		if !errors.Is(err, ecdsa.ErrCurve) {
			t.Error(err)
		}
	}
}

// Whatever Recover finds must verify, here and elsewhere, with the same id.
func FuzzRecoverAndVerify(f *testing.F) {
	for _, on := range references() {
		secret, digest := on.scalar(), fixed(on.scalar())
		sig, id := on.sign(secret, digest)
		f.Add(on.baseMul(secret).uncompressed(), slices.Concat(digest[:], sig[:]), id)
	}
	f.Fuzz(func(t *testing.T, key, data []byte, id byte) {
		data = slices.Concat(data, make([]byte, 96))
		digest, sig := [32]byte(data), ecdsa.Signature(data[32:])
		for _, on := range references() {
			if ecdsa.Verify(on.name, key, digest, sig) == nil {
				_ = on.verify(t, key, digest, sig)
			}
			found, err := ecdsa.Recover(on.name, digest, sig, id)
			if err != nil {
				continue
			}
			if got, _ := ecdsa.RecoveryID(on.name, found, digest, sig); on.verify(t, found, digest, sig) != nil || got != id {
				t.Errorf("%s: recovered %x with id %d, under which the id is %d or the signature invalid", on.name, found, id, got)
			}
		}
	})
}
