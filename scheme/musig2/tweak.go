package musig2

import (
	"fmt"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/internal/base/taghash"
)

var tapTweakHash = taghash.New("TapTweak")

// TweakPlain returns the key Q + tweak·G, as in BIP-32 derivation.
//
// Each signer must compute a tweak itself, from a path or a script tree:
// whether MuSig2 is secure under tweaks that an adversary chooses is unknown.
//
// A tweak links a key to its parent, so it is applied in constant time. Sessions
// treat the resulting key, and whether tweaking negated it, as public. Whoever
// sees all partials and the signature can compute the tweaks' signed sum.
func (k *Key) TweakPlain(tweak [32]byte) (*Key, error) { return k.applyTweak(tweak, false) }

// TweakXOnly is like [Key.TweakPlain], but starts from the point with Q's x
// coordinate and an even y.
func (k *Key) TweakXOnly(tweak [32]byte) (*Key, error) { return k.applyTweak(tweak, true) }

// TweakTaproot returns the BIP-341 output key whose internal key is k.
// merkleRoot is the 32-byte root of the script tree, or empty for an output
// that provably has no scripts.
func (k *Key) TweakTaproot(merkleRoot []byte) (*Key, error) {
	if len(merkleRoot) != 0 && len(merkleRoot) != 32 {
		return nil, fmt.Errorf("%w: a Merkle root has 32 bytes, not %d", ErrLength, len(merkleRoot))
	}
	internal := k.XOnly()
	return k.TweakXOnly(tapTweakHash.Sum(internal[:], merkleRoot))
}

// applyTweak is ApplyTweak of BIP-327.
func (k *Key) applyTweak(tweak [32]byte, xOnly bool) (*Key, error) {
	if !k.initialized() {
		return nil, uninitialized("aggregate key")
	}
	var t secp256k1.Scalar
	if t.SetCanonicalBytes(tweak[:]) != nil {
		return nil, ErrTweakRange
	}
	tweaked := *k
	if xOnly {
		odd := k.point.OddY()
		tweaked.point.CondNeg(&k.point, odd)
		tweaked.tweak.CondNeg(&k.tweak, odd)
		tweaked.negated ^= odd
	}
	var sum, parent secp256k1.Point
	if sum.Add(sum.ScalarBaseMult(&t), parent.SetAffine(&tweaked.point)).IsInfinity() {
		return nil, ErrInfiniteKey
	}
	tweaked.point.SetPoint(&sum)
	tweaked.tweak.Add(&tweaked.tweak, &t)
	tweaked.reportTweak(tweak)
	return &tweaked, nil
}
