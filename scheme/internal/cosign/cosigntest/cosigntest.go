// Package cosigntest is what the tests of the threshold ECDSA schemes share. It
// judges signatures with other people's code.
package cosigntest

import (
	"bytes"
	"crypto/elliptic"
	"errors"
	"fmt"
	"io"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/independent"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/share/derive"
)

// Curves are those of ECDSA.
var Curves = []curve.Name{curve.Secp256k1, curve.P256}

// Must panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Rand returns a stream that depends on its labels alone.
func Rand(labels ...any) io.Reader {
	return rand.NewChaCha8(transcript.Sum("cosigntest", fmt.Append(nil, labels...)))
}

// Block reads 32 bytes.
func Block(rand io.Reader) (block [32]byte) {
	Must(io.ReadFull(rand, block[:]))
	return block
}

// Deal splits a new key.
func Deal(rand io.Reader, c curve.Name, threshold, holders int) []*share.Share {
	secret := Block(rand)
	secret[0] &= 0x7f
	return Must(share.Deal(rand, Must(share.FromSecret(c, secret[:], Block(rand))), holders, threshold))
}

// Child returns a derived key and its tweak. P-256 has no paths, so any tweak serves.
func Child(public *share.Public, index int) (key, tweak []byte) {
	if public.Curve() == curve.P256 {
		tweak = append(make([]byte, 24), transcript.Int(index)...)
		return Must(public.Shifted(tweak)).Key(), tweak
	}
	key, step, err := derive.Child(public.Curve(), public.Key(), public.ChainCode(), derive.Path{0, uint32(index)})
	return Must(key, err), step.Bytes()
}

// Quorums lists every set of at least threshold holders.
func Quorums(threshold, holders int) (all [][]int) {
	for set := range uint(1) << holders {
		if bits.OnesCount(set) < threshold {
			continue
		}
		var quorum []int
		for holder := range holders {
			if set>>holder&1 == 1 {
				quorum = append(quorum, holder)
			}
		}
		all = append(all, quorum)
	}
	return all
}

func standard(c curve.Name) elliptic.Curve {
	if c == curve.P256 {
		return elliptic.P256()
	}
	return secp256k1.S256()
}

// Order returns the order of a curve's group.
func Order(c curve.Name) *big.Int { return standard(c).Params().N }

// EdgeDigests are zero, and those around and far above the order.
func EdgeDigests(c curve.Name) [][32]byte {
	digests := [][32]byte{{}, [32]byte(bytes.Repeat([]byte{0xff}, 32))}
	for _, offset := range []int64{-1, 0, 1} {
		digests = append(digests, [32]byte(new(big.Int).Add(Order(c), big.NewInt(offset)).Bytes()))
	}
	return digests
}

// Signed is a finished run.
type Signed interface {
	Signature() []byte
	RecoveryID() (byte, bool)
}

// Judge demands a valid signature with low s and the right recovery id.
func Judge(c curve.Name, key []byte, digest [32]byte, run Signed) error {
	signature, order := run.Signature(), Order(c)
	if valid, by := independent.VerifyECDSA(string(c), key, digest, signature); !valid {
		return fmt.Errorf("%s refuses %x", by, signature)
	}
	r, s := new(big.Int).SetBytes(signature[:32]), new(big.Int).SetBytes(signature[32:])
	if s.Cmp(new(big.Int).Rsh(order, 1)) > 0 {
		return fmt.Errorf("%x has a high s", signature)
	}
	x, y := nonceOf(c, key, digest, r, s)
	want := byte(y.Bit(0))
	if x.Cmp(order) >= 0 {
		want |= 2
	}
	if id, done := run.RecoveryID(); !done || id != want {
		return fmt.Errorf("recovery id %d, want %d", id, want)
	}
	return nil
}

//nolint:staticcheck // the deprecated arithmetic is an independent judge of public values
func nonceOf(c curve.Name, key []byte, digest [32]byte, r, s *big.Int) (x, y *big.Int) {
	group, order := standard(c), Order(c)
	if c == curve.P256 {
		x, y = elliptic.UnmarshalCompressed(group, key)
	} else {
		parsed := Must(secp256k1.ParsePubKey(key))
		x, y = parsed.X(), parsed.Y()
	}
	overS := func(n *big.Int) []byte {
		n = new(big.Int).Mul(n, new(big.Int).ModInverse(s, order))
		return n.Mod(n, order).Bytes()
	}
	x, y = group.ScalarMult(x, y, overS(r))
	baseX, baseY := group.ScalarBaseMult(overS(new(big.Int).SetBytes(digest[:])))
	return group.Add(x, y, baseX, baseY)
}

// WantFailure demands exactly this end of a run.
func WantFailure(t testing.TB, got, cause error, class ceremony.Class, culprits ...int) {
	t.Helper()
	failure, typed := errors.AsType[*ceremony.Error](got)
	if !typed {
		failure = &ceremony.Error{Class: ceremony.Aborted}
	}
	if !errors.Is(got, cause) || failure.Class != class || !slices.Equal(failure.Culprits, culprits) {
		t.Fatalf("got %v (class %d), want %v (class %d) by %v", got, failure.Class, cause, class, culprits)
	}
}

// Edit decodes a message, changes it and encodes it again.
func Edit[T any](data *[]byte, change func(*T)) {
	var message T
	if err := wire.Unmarshal(*data, &message); err != nil {
		panic(err)
	}
	change(&message)
	*data = wire.Marshal(message)
}
