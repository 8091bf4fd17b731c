package cggmp

import (
	"fmt"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/moduli"
)

// A wrong sum does not show whose share is wrong. So each signer proves that its
// share is what its ciphertexts decrypt to, and that the products which it sent
// were right, now to everyone: their receiver may have been its accomplice.

// decryption is the statement that a signer's published share is right.
func (p *party[P, S]) decryption(signer, which int) (s zk.Decryption[P, S], err error) {
	v := p.views[signer]
	s = zk.Decryption[P, S]{Group: p.Group, Key: p.holders[signer].Key, K: v.ciphertexts[valueK], X: p.factorPoint(signer, which), Y: v.chiPoint, Base: p.nonce()}
	if which == factorGamma {
		s.Y, s.Base = p.Group.BaseMul(v.delta), p.Group.Generator()
	}
	s.D, s.F, err = p.sums(signer, which)
	return s, err
}

func (p *party[P, S]) testify(session ceremony.Session, which int, random *hedge.Stream) ([]byte, error) {
	if len(p.holders) == 2 {
		return nil, ceremony.Blame(errSum, 1-p.Self) // there is nobody else to convince
	}
	sum, err := p.decryption(p.Self, which)
	if err != nil {
		return nil, err
	}
	var e evidence
	if e.Sum, err = sum.Prove(moduli.Context(session, "sum", p.Self, p.Self, which), paillier.FromScalar(p.factor(which)), random); err != nil {
		return nil, err
	}
	for peer := range p.others(p.Self) {
		product, err := p.multiplication(p.Self, peer, which)
		if err != nil {
			return nil, err
		}
		proof, err := product.ProvePublicly(moduli.Context(session, "public product", p.Self, peer, which), p.witness(peer, which), random)
		if err != nil {
			return nil, err
		}
		e.Products = append(e.Products, proof)
	}
	return wire.Marshal(e), nil
}

// judge always fails. It checks the cheaper proofs of all signers first.
func (p *party[P, S]) judge(session ceremony.Session, which int, in []ceremony.Message) (err error) {
	all := make([]evidence, len(in))
	for signer := range p.others(p.Self) {
		if all[signer], err = cosign.Decode[evidence](signer, in[signer].Broadcast); err != nil {
			return err
		}
		if len(all[signer].Products) != len(in)-1 {
			return cosign.Malformed(signer, errPeers)
		}
	}
	for signer := range p.others(p.Self) {
		sum, err := p.decryption(signer, which)
		if err != nil {
			return err
		}
		if err := sum.Verify(moduli.Context(session, "sum", signer, signer, which), all[signer].Sum); err != nil {
			return moduli.Verdict(signer, errSum, err)
		}
	}
	for signer := range p.others(p.Self) {
		for peer := range p.others(signer) {
			if peer == p.Self {
				continue // proved under this party's own parameters already
			}
			product, err := p.multiplication(signer, peer, which)
			if err == nil {
				err = product.VerifyPublicly(moduli.Context(session, "public product", signer, peer, which), all[signer].Products[slot(signer, peer)])
			}
			if err != nil {
				return moduli.Verdict(signer, errProduct, err)
			}
		}
	}
	return fmt.Errorf("%w, yet every other signer's evidence is valid: suspect this machine", errSum)
}
