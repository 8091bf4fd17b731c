package zk

import (
	"cmp"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
)

// An Affine states that D = x·C + y under the receiver's key, where X = x·G and
// Y encrypts y under the prover's key, with x of at most ℓ+ε bits and y of at
// most ℓ'+ε.
type Affine[P curve.Point[P, S], S curve.Scalar[S]] struct {
	Group            curve.Group[P, S]
	Receiver, Prover *paillier.Key
	C, D, Y          bignum.Nat
	X                P
}

// An AffineWitness is what the prover of an [Affine] knows.
type AffineWitness struct{ X, Y, NonceD, NonceY bignum.Nat }

// An affineRound is the part that both proofs share: the statement again on
// masks, and the responses.
type affineRound struct {
	_             struct{} `cbor:",toarray"`
	First         affineFirst
	Z1, Z2, W, Wy []byte
}

type affineFirst struct {
	_         struct{} `cbor:",toarray"`
	A, Bx, By []byte
}

// An AffineProof (Π-aff-g) convinces the owner of one set of Pedersen parameters.
type AffineProof struct {
	_           struct{} `cbor:",toarray"`
	Round       affineRound
	Commitments affineCommitments
	Z3, Z4      []byte
}

type affineCommitments struct {
	_          struct{} `cbor:",toarray"`
	E, S, F, T []byte
}

// A PublicAffineProof (Π-aff-g*) convinces everyone, at 128 times the cost.
type PublicAffineProof []affineRound

// Bounds on the encodings.
const (
	affineRoundSize       = 2*ciphertextSize + pointSize + 2*nonceSize + (scalarResponseBits+maskResponseBits)/8 + 2*fieldFraming
	AffineProofSize       = affineRoundSize + 2*committedSize
	PublicAffineProofSize = Rounds * affineRoundSize
)

func (s Affine[P, S]) encode() []any {
	return []any{
		s.Group.Name(), s.Receiver.N.Bytes(), s.Prover.N.Bytes(),
		s.Receiver.N2.Encode(s.C), s.Receiver.N2.Encode(s.D), s.Prover.N2.Encode(s.Y), s.X.Bytes(),
	}
}

func (s Affine[P, S]) check() error {
	return cmp.Or(checkStatement(s.Receiver, s.C, s.D), checkStatement(s.Prover, s.Y))
}

func (s Affine[P, S]) masks(x, y bignum.Nat, random *hedge.Stream) AffineWitness {
	return AffineWitness{x, y, s.Receiver.N.Random(random), s.Prover.N.Random(random)}
}

func (s Affine[P, S]) first(masks AffineWitness) affineFirst {
	return affineFirst{
		A:  s.Receiver.N2.Encode(s.Receiver.Affine(s.C, masks.X, masks.Y, masks.NonceD)),
		Bx: s.Group.BaseMul(paillier.ToScalar(s.Group, masks.X)).Bytes(),
		By: s.Prover.N2.Encode(s.Prover.Encrypt(masks.Y, masks.NonceY)),
	}
}

func (s Affine[P, S]) respondNonces(round *affineRound, masks AffineWitness, e bignum.Nat, witness AffineWitness) {
	round.W = respondNonce(s.Receiver.N, masks.NonceD, e, witness.NonceD)
	round.Wy = respondNonce(s.Prover.N, masks.NonceY, e, witness.NonceY)
}

func (s Affine[P, S]) checkRound(check *pointChecker[P, S], round affineRound, e bignum.Nat) {
	g := s.Group
	x, y := check.integer("x", scalarResponseBits, round.Z1), check.integer("y", maskResponseBits, round.Z2)
	a, w := check.unit("A", s.Receiver.N2, round.First.A), check.unit("w", s.Receiver.N.Ring, round.W)
	by, wy := check.unit("By", s.Prover.N2, round.First.By), check.unit("wy", s.Prover.N.Ring, round.Wy)
	check.multiplies("the factor's point", paillier.ToScalar(g, x), g.Generator(), check.point("Bx", round.First.Bx), paillier.ToScalar(g, e), s.X)
	check.encrypts("the product", s.Receiver, func() bignum.Nat { return s.Receiver.Affine(s.C, x, y, w) }, a, s.D, e)
	check.encrypts("the mask", s.Prover, func() bignum.Nat { return s.Prover.Encrypt(y, wy) }, by, s.Y, e)
}

func (s Affine[P, S]) challenge(c Context, verifier *paillier.Pedersen, proof AffineProof) bignum.Nat {
	return paillier.FromScalar(RandomScalar(s.Group, c.challenge("affine", verifier.Bytes(), s.encode(), proof.Round.First, proof.Commitments)))
}

// Prove makes the proof for one verifier.
func (s Affine[P, S]) Prove(c Context, verifier *paillier.Pedersen, witness AffineWitness, random *hedge.Stream) (proof AffineProof) {
	x, y := commit(verifier, witness.X, scalarResponseBits, random), commit(verifier, witness.Y, maskResponseBits, random)
	masks := s.masks(x.mask, y.mask, random)
	proof.Round.First = s.first(masks)
	proof.Commitments = affineCommitments{E: x.first, S: x.commitment, F: y.first, T: y.commitment}
	e := s.challenge(c, verifier, proof)
	proof.Round.Z1, proof.Z3 = x.respond(e)
	proof.Round.Z2, proof.Z4 = y.respond(e)
	s.respondNonces(&proof.Round, masks, e, witness)
	return proof
}

// Verify is sound only under parameters that the prover cannot factor.
func (s Affine[P, S]) Verify(c Context, verifier *paillier.Pedersen, proof AffineProof) error {
	if err := s.check(); err != nil {
		return err
	}
	check := pointChecker[P, S]{group: s.Group}
	x := check.committed("x", verifier, scalarResponseBits, proof.Commitments.S, proof.Commitments.E, proof.Round.Z1, proof.Z3)
	y := check.committed("y", verifier, maskResponseBits, proof.Commitments.T, proof.Commitments.F, proof.Round.Z2, proof.Z4)
	e := s.challenge(c, verifier, proof)
	s.checkRound(&check, proof.Round, e)
	x.check(e)
	y.check(e)
	return check.err
}

func (s Affine[P, S]) publicChallenge(c Context, proof PublicAffineProof) [Rounds]bignum.Nat {
	var firsts []affineFirst
	for _, round := range proof {
		firsts = append(firsts, round.First)
	}
	return challengeBits(c.challenge("public-affine", s.encode(), firsts))
}

// ProvePublicly makes the proof that needs no parameters.
func (s Affine[P, S]) ProvePublicly(c Context, witness AffineWitness, random *hedge.Stream) (PublicAffineProof, error) {
	var masks [Rounds]AffineWitness
	for round := range masks {
		masks[round] = s.masks(paillier.RandomBits(random, scalarResponseBits), paillier.RandomBits(random, maskResponseBits), random)
	}
	proof := make(PublicAffineProof, Rounds)
	if err := c.each("proving a multiplication to all", func(round int) error {
		proof[round].First = s.first(masks[round])
		return nil
	}); err != nil {
		return nil, err
	}
	for round, e := range s.publicChallenge(c, proof) {
		proof[round].Z1 = respond(scalarResponseBits, masks[round].X, e, witness.X)
		proof[round].Z2 = respond(maskResponseBits, masks[round].Y, e, witness.Y)
		s.respondNonces(&proof[round], masks[round], e, witness)
	}
	return proof, nil
}

// VerifyPublicly is the same for every verifier.
func (s Affine[P, S]) VerifyPublicly(c Context, proof PublicAffineProof) error {
	if len(proof) != Rounds {
		return ErrRounds
	}
	if err := s.check(); err != nil {
		return err
	}
	bits := s.publicChallenge(c, proof)
	return c.each("checking a multiplication", func(round int) error {
		check := pointChecker[P, S]{group: s.Group}
		s.checkRound(&check, proof[round], bits[round])
		return check.err
	})
}
