package zk

import (
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
)

// A Partial is the proof on Lindell17's last ciphertext, as in Coinbase's cb-mpc.
// It states that C = w1·(M + R·Share) + w2·R + w3·q for small integers with
// w1·Nonce = G and w2·Nonce = Public.
type Partial[P curve.Point[P, S], S curve.Scalar[S]] struct {
	Group    curve.Group[P, S]
	Verifier *paillier.Pedersen
	Key      *paillier.Key
	Share, C bignum.Nat
	// Nonce and Public are the prover's nonce point and public share.
	Nonce, Public P
	M, R          S
}

// A PartialWitness has the inverse of the nonce, that times the key share, the
// mask's multiplier, and the ciphertext's nonce.
type PartialWitness struct {
	W     [3]bignum.Nat
	Nonce bignum.Nat
}

// A PartialProof proves a [Partial].
type PartialProof struct {
	_         struct{} `cbor:",toarray"`
	First     partialFirst
	Z, Blinds [3][]byte
	Nonce     []byte
}

type partialFirst struct {
	_                  struct{} `cbor:",toarray"`
	Commitments, Masks [3][]byte
	Points             [2][]byte
	C                  []byte
}

// PartialProofSize bounds the encoding.
const PartialProofSize = 3*committedSize + (2*scalarResponseBits+maskResponseBits)/8 + 2*pointSize + ciphertextSize + nonceSize

var (
	partialBits  = [3]int{scalarResponseBits, scalarResponseBits, maskResponseBits}
	partialNames = [3]string{"the inverse nonce", "the weighted share", "the mask"}
)

// Ciphertext returns the C that belongs to a witness.
func (s Partial[P, S]) Ciphertext(witness PartialWitness) bignum.Nat {
	w, r := witness.W, paillier.FromScalar(s.R)
	order := paillier.FromScalar(s.Group.NewScalar(1).Neg()).Add(bignum.FromUint64(1))
	plain := w[0].Mul(paillier.FromScalar(s.M)).Add(w[1].Mul(r)).Add(w[2].Mul(order))
	defer plain.Erase()
	return s.Key.Affine(s.Share, w[0].Mul(r), plain, witness.Nonce)
}

func (s Partial[P, S]) challenge(c Context, first partialFirst) S {
	return RandomScalar(s.Group, c.challenge("partial", s.Group.Name(), s.Verifier.Bytes(), s.Key.N.Bytes(),
		s.Key.N2.Encode(s.Share), s.Key.N2.Encode(s.C), s.Nonce.Bytes(), s.Public.Bytes(), s.M.Bytes(), s.R.Bytes(), first))
}

// Prove makes the proof for the key's owner.
func (s Partial[P, S]) Prove(c Context, witness PartialWitness, random *hedge.Stream) (proof PartialProof) {
	var integers [3]*committing
	masks := PartialWitness{Nonce: s.Key.N.Random(random)}
	for i, w := range witness.W {
		integers[i] = commit(s.Verifier, w, partialBits[i], random)
		masks.W[i], proof.First.Commitments[i], proof.First.Masks[i] = integers[i].mask, integers[i].commitment, integers[i].first
	}
	for i := range proof.First.Points {
		proof.First.Points[i] = s.Nonce.Mul(paillier.ToScalar(s.Group, masks.W[i])).Bytes()
	}
	proof.First.C = s.Key.N2.Encode(s.Ciphertext(masks))
	e := paillier.FromScalar(s.challenge(c, proof.First))
	for i, integer := range integers {
		proof.Z[i], proof.Blinds[i] = integer.respond(e)
	}
	proof.Nonce = respondNonce(s.Key.N, masks.Nonce, e, witness.Nonce)
	return proof
}

// Verify decrypts nothing, so its verdict tells the prover nothing.
func (s Partial[P, S]) Verify(c Context, proof PartialProof) error {
	if err := checkStatement(s.Key, s.Share, s.C); err != nil {
		return err
	}
	g, check := s.Group, pointChecker[P, S]{group: s.Group}
	var integers [3]committed
	responses := PartialWitness{Nonce: check.unit("the nonce", s.Key.N.Ring, proof.Nonce)}
	for i, name := range partialNames {
		integers[i] = check.committed(name, s.Verifier, partialBits[i], proof.First.Commitments[i], proof.First.Masks[i], proof.Z[i], proof.Blinds[i])
		responses.W[i] = integers[i].z
	}
	first, challenge := check.unit("C", s.Key.N2, proof.First.C), s.challenge(c, proof.First)
	points := [2]P{check.point("a masked point", proof.First.Points[0]), check.point("a masked point", proof.First.Points[1])}
	for i, product := range []P{g.Generator(), s.Public} {
		check.multiplies(partialNames[i], paillier.ToScalar(g, responses.W[i]), s.Nonce, points[i], challenge, product)
	}
	e := paillier.FromScalar(challenge)
	for _, integer := range integers {
		integer.check(e)
	}
	check.encrypts("the ciphertext", s.Key, func() bignum.Nat { return s.Ciphertext(responses) }, first, s.C, e)
	return check.err
}
