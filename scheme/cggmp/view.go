package cggmp

import (
	"errors"
	"fmt"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/scheme/internal/moduli"
)

// A view is what one signer has broadcast, with the parts that concern all parsed.
type view[P curve.Point[P, S], S curve.Scalar[S]] struct {
	rounds int

	committing  committing
	ciphertexts [2]bignum.Nat
	commitments [2]zk.ElGamal[P]

	multiplying multiplying
	gamma       P

	revealing            revealing
	delta                S
	deltaPoint, chiPoint P
}

var errPeers = errors.New("a list does not have one entry for each other signer")

func malformed(err error) error { return fmt.Errorf("%w: %w", ceremony.ErrMalformed, err) }

// readThrough catches up after a pause. Those rounds were checked before it.
func (p *party[P, S]) readThrough(last int) error {
	for sender, v := range p.views {
		for v.rounds < last {
			if err := p.read(v.rounds+1, sender); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *party[P, S]) read(round, sender int) (err error) {
	v, data := p.views[sender], p.state.Heard[round-1][sender]
	switch round {
	case roundCommit:
		err = p.readCommitting(v, sender, data)
	case roundMultiply:
		if err = wire.Unmarshal(data, &v.multiplying); err == nil {
			v.gamma, err = p.Group.ParsePoint(v.multiplying.Gamma)
		}
		if err == nil && len(v.multiplying.Products) != len(p.views)-1 {
			err = errPeers
		}
	default:
		err = p.readRevealing(v, data)
	}
	if err != nil {
		return malformed(err)
	}
	v.rounds = round
	return nil
}

func (p *party[P, S]) readCommitting(v *view[P, S], sender int, data []byte) error {
	if err := wire.Unmarshal(data, &v.committing); err != nil {
		return err
	}
	if len(v.committing.Proofs) != len(p.views)-1 {
		return errPeers
	}
	points, err := p.Group.ParsePoints(v.committing.ElGamal[:])
	for i := 0; i < len(v.ciphertexts) && err == nil; i++ {
		v.commitments[i] = zk.ElGamal[P]{Key: points[0], B: points[2*i+1], X: points[2*i+2]}
		v.ciphertexts[i], err = p.holders[sender].Key.N2.ParseUnit(v.committing.Ciphertexts[i])
	}
	return err
}

func (p *party[P, S]) readRevealing(v *view[P, S], data []byte) error {
	if err := wire.Unmarshal(data, &v.revealing); err != nil {
		return err
	}
	points, err := p.Group.ParsePoints([][]byte{v.revealing.DeltaPoint, v.revealing.ChiPoint})
	if err != nil {
		return err
	}
	v.deltaPoint, v.chiPoint = points[0], points[1]
	v.delta, err = p.Group.ParseScalar(v.revealing.Delta)
	return err
}

// nonce is Γ, once the second round has been read.
func (p *party[P, S]) nonce() (sum P) {
	for _, v := range p.views {
		sum = sum.Add(v.gamma)
	}
	return sum
}

func (p *party[P, S]) factorPoint(sender, which int) P {
	if which == factorGamma {
		return p.views[sender].gamma
	}
	return p.Shares[sender].Mul(p.Weights[sender])
}

// multiplication is the statement behind one of a sender's products.
func (p *party[P, S]) multiplication(sender, receiver, which int) (s zk.Affine[P, S], err error) {
	s = zk.Affine[P, S]{
		Group: p.Group, Receiver: p.holders[receiver].Key, Prover: p.holders[sender].Key,
		C: p.views[receiver].ciphertexts[valueK], X: p.factorPoint(sender, which),
	}
	product := p.views[sender].multiplying.Products[slot(sender, receiver)][which]
	if s.D, err = s.Receiver.N2.ParseUnit(product.D); err == nil {
		s.Y, err = s.Prover.N2.ParseUnit(product.F)
	}
	return s, err
}

func (p *party[P, S]) encryption(sender, verifier int, ciphertext bignum.Nat, commitment zk.ElGamal[P]) zk.Encryption[P, S] {
	return zk.Encryption[P, S]{Group: p.Group, Verifier: p.holders[verifier].Pedersen, Key: p.holders[sender].Key, C: ciphertext, ElGamal: commitment}
}

func (p *party[P, S]) logarithm(sender, which int, product, base P) zk.Logarithm[P, S] {
	return zk.Logarithm[P, S]{Group: p.Group, ElGamal: p.views[sender].commitments[which], Y: product, H: base}
}

// verify checks the proofs that a sender has made for a verifier. Anyone gets the same verdict.
func (p *party[P, S]) verify(session ceremony.Session, round, verifier, sender int) error {
	v, at := p.views[sender], slot(sender, verifier)
	switch round {
	case roundCommit:
		for which, proof := range v.committing.Proofs[at] {
			statement := p.encryption(sender, verifier, v.ciphertexts[which], v.commitments[which])
			if err := statement.Verify(moduli.Context(session, "encryption", sender, verifier, which), proof); err != nil {
				return fmt.Errorf("%w: %w", errEncryption, err)
			}
		}
	case roundMultiply:
		if err := p.verifyPoint(session, sender, valueGamma, v.gamma, p.Group.Generator(), v.multiplying.Proof); err != nil {
			return err
		}
		for which, product := range v.multiplying.Products[at] {
			statement, err := p.multiplication(sender, verifier, which)
			if err != nil {
				return malformed(err)
			}
			if err := statement.Verify(moduli.Context(session, "product", sender, verifier, which), p.holders[verifier].Pedersen, product.Proof); err != nil {
				return fmt.Errorf("%w: %w", errProduct, err)
			}
		}
	default:
		return p.verifyPoint(session, sender, valueK, v.deltaPoint, p.nonce(), v.revealing.Proof)
	}
	return nil
}

func (p *party[P, S]) verifyPoint(session ceremony.Session, sender, which int, product, base P, proof zk.LogarithmProof) error {
	if err := p.logarithm(sender, which, product, base).Verify(moduli.Context(session, "point", sender, sender, which), proof); err != nil {
		return fmt.Errorf("%w: %w", errNoncePoint, err)
	}
	return nil
}
