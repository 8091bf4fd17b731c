package zk

import (
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
)

// An ElGamal commitment to x under the key Key is B = b·G and X = x·G + b·Key.
type ElGamal[P any] struct{ Key, B, X P }

// An Encryption (Π-enc-elg) states that C encrypts the value of an ElGamal
// commitment, as an integer of at most ℓ+ε bits.
type Encryption[P curve.Point[P, S], S curve.Scalar[S]] struct {
	Group    curve.Group[P, S]
	Verifier *paillier.Pedersen
	Key      *paillier.Key
	C        bignum.Nat
	ElGamal  ElGamal[P]
}

// An EncryptionProof proves an [Encryption].
type EncryptionProof struct {
	_             struct{} `cbor:",toarray"`
	First         encryptionFirst
	Z1, Z2, Z3, W []byte
}

type encryptionFirst struct {
	_             struct{} `cbor:",toarray"`
	S, T, D, Y, Z []byte
}

// EncryptionProofSize bounds the encoding.
const EncryptionProofSize = committedSize + scalarResponseBits/8 + ciphertextSize + nonceSize + 3*pointSize

func (s Encryption[P, S]) challenge(c Context, first encryptionFirst) S {
	points := s.Group.EncodePoints([]P{s.ElGamal.Key, s.ElGamal.B, s.ElGamal.X})
	return RandomScalar(s.Group, c.challenge("encryption", s.Group.Name(), s.Verifier.Bytes(), s.Key.N.Bytes(), s.Key.N2.Encode(s.C), points, first))
}

// Prove takes the plaintext, its nonce, and the ElGamal commitment's b.
func (s Encryption[P, S]) Prove(c Context, x, nonce bignum.Nat, b S, random *hedge.Stream) (proof EncryptionProof) {
	g := s.Group
	integer := commit(s.Verifier, x, scalarResponseBits, random)
	r, beta := s.Key.N.Random(random), RandomScalar(g, random)
	proof.First = encryptionFirst{
		S: integer.commitment, T: integer.first, D: s.Key.N2.Encode(s.Key.Encrypt(integer.mask, r)),
		Y: s.ElGamal.Key.Mul(beta).Add(g.BaseMul(paillier.ToScalar(g, integer.mask))).Bytes(), Z: g.BaseMul(beta).Bytes(),
	}
	challenge := s.challenge(c, proof.First)
	e := paillier.FromScalar(challenge)
	proof.Z1, proof.Z3 = integer.respond(e)
	proof.Z2, proof.W = respondNonce(s.Key.N, r, e, nonce), beta.Add(challenge.Mul(b)).Bytes()
	return proof
}

// Verify is sound only under parameters that the prover cannot factor.
func (s Encryption[P, S]) Verify(c Context, proof EncryptionProof) error {
	if err := checkStatement(s.Key, s.C); err != nil {
		return err
	}
	g, check := s.Group, pointChecker[P, S]{group: s.Group}
	x := check.committed("x", s.Verifier, scalarResponseBits, proof.First.S, proof.First.T, proof.Z1, proof.Z3)
	d, nonce := check.unit("D", s.Key.N2, proof.First.D), check.unit("z2", s.Key.N.Ring, proof.Z2)
	y, z, w := check.point("Y", proof.First.Y), check.point("Z", proof.First.Z), check.scalar("w", proof.W)
	challenge := s.challenge(c, proof.First)
	e := paillier.FromScalar(challenge)
	check.multiplies("the ElGamal nonce", w, g.Generator(), z, challenge, s.ElGamal.B)
	check.sums("the ElGamal value", paillier.ToScalar(g, x.z), w, s.ElGamal.Key, y, challenge, s.ElGamal.X)
	x.check(e)
	check.encrypts("the ciphertext", s.Key, func() bignum.Nat { return s.Key.Encrypt(x.z, nonce) }, d, s.C, e)
	return check.err
}
