package cggmp

import (
	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/moduli"
)

// twicePerPeer spreads two steps for each peer.
func (p *party[P, S]) twicePerPeer(session ceremony.Session, stage string, random *hedge.Stream, do func(peer, which int, random *hedge.Stream)) error {
	seed := (*[32]byte)(random.Bytes(32)) // gives each step its own randomness
	defer clear(seed[:])
	return spread(session, stage, 2*(len(p.holders)-1), func(step int) {
		peer, random := step/2, hedge.Expand(seed, "tutti/cggmp/step", transcript.Int(step))
		defer random.Erase()
		if peer >= p.Self {
			peer++
		}
		do(peer, step%2, random)
	})
}

// commit encrypts k and γ, and proves to each peer that they are small.
func (p *party[P, S]) commit(session ceremony.Session, random *hedge.Stream) ([]byte, error) {
	g, key := p.Group, p.holders[p.Self].Key
	p.state.Seed = [32]byte(random.Bytes(32))
	message := committing{Proofs: make([][2]zk.EncryptionProof, len(p.holders)-1)}
	points := []P{g.BaseMul(zk.RandomScalar(g, random))}
	var ciphertexts [2]bignum.Nat
	for which := range ciphertexts {
		v := p.value(which)
		points = append(points, g.BaseMul(v.blind), points[0].Mul(v.blind).Add(g.BaseMul(v.scalar)))
		ciphertexts[which] = key.Encrypt(paillier.FromScalar(v.scalar), v.nonce)
		message.Ciphertexts[which] = key.N2.Encode(ciphertexts[which])
	}
	message.ElGamal = [5][]byte(g.EncodePoints(points))
	err := p.twicePerPeer(session, "encrypting the nonce", random, func(peer, which int, random *hedge.Stream) {
		v, commitment := p.value(which), zk.ElGamal[P]{Key: points[0], B: points[2*which+1], X: points[2*which+2]}
		message.Proofs[slot(p.Self, peer)][which] = p.encryption(p.Self, peer, ciphertexts[which], commitment).
			Prove(moduli.Context(session, "encryption", p.Self, peer, which), paillier.FromScalar(v.scalar), v.nonce, v.blind, random)
	})
	return wire.Marshal(message), err
}

// multiply opens Γ_i, and multiplies each peer's encrypted k by γ_i and by the key share.
func (p *party[P, S]) multiply(session ceremony.Session, random *hedge.Stream) ([]byte, error) {
	message := multiplying{Products: make([][2]product, len(p.holders)-1)}
	message.Gamma, message.Proof = p.provePoint(session, valueGamma, p.Group.Generator(), random)
	err := p.twicePerPeer(session, "multiplying", random, func(peer, which int, random *hedge.Stream) {
		w := p.witness(peer, which)
		message.Products[slot(p.Self, peer)][which] = p.product(session, peer, which, w, random)
		for _, secret := range []bignum.Nat{w.X, w.Y, w.NonceD, w.NonceY} {
			secret.Erase()
		}
	})
	return wire.Marshal(message), err
}

func (p *party[P, S]) provePoint(session ceremony.Session, which int, base P, random *hedge.Stream) ([]byte, zk.LogarithmProof) {
	v := p.value(which)
	point := base.Mul(v.scalar)
	return point.Bytes(), p.logarithm(p.Self, which, point, base).Prove(moduli.Context(session, "point", p.Self, p.Self, which), v.scalar, v.blind, random)
}

func (p *party[P, S]) product(session ceremony.Session, peer, which int, w zk.AffineWitness, random *hedge.Stream) product {
	s := zk.Affine[P, S]{
		Group: p.Group, Receiver: p.holders[peer].Key, Prover: p.holders[p.Self].Key,
		C: p.views[peer].ciphertexts[valueK], X: p.Group.BaseMul(paillier.ToScalar(p.Group, w.X)),
	}
	s.D, s.Y = s.Receiver.Affine(s.C, w.X, w.Y, w.NonceD), s.Prover.Encrypt(w.Y, w.NonceY)
	return product{
		D: s.Receiver.N2.Encode(s.D), F: s.Prover.N2.Encode(s.Y),
		Proof: s.Prove(moduli.Context(session, "product", p.Self, peer, which), p.holders[peer].Pedersen, w, random),
	}
}

// reveal adds up this party's shares of k·γ and k·x, and publishes the first.
func (p *party[P, S]) reveal(session ceremony.Session, random *hedge.Stream) ([]byte, error) {
	var shares [2]S
	for which := range shares {
		received, _, err := p.sums(p.Self, which)
		if err != nil {
			return nil, err
		}
		// Each term is proved small, so their sum cannot wrap either.
		shares[which] = p.factor(which).Mul(p.value(valueK).scalar).Add(paillier.DecryptScalar(p.Group, p.holders[p.Self].Key, received))
		for peer := range p.others(p.Self) {
			shares[which] = shares[which].Sub(paillier.ToScalar(p.Group, p.witness(peer, which).Y))
		}
	}
	nonce := p.nonce()
	if nonce.IsIdentity() || p.R(nonce).IsZero() {
		return nil, errDegenerate
	}
	p.state.Chi = shares[factorKey].Bytes()
	message := revealing{Delta: shares[factorGamma].Bytes(), ChiPoint: nonce.Mul(shares[factorKey]).Bytes()}
	message.DeltaPoint, message.Proof = p.provePoint(session, valueK, nonce, random)
	return wire.Marshal(message), nil
}

// sums returns, under a signer's key, the products that it received and the masks that it sent.
func (p *party[P, S]) sums(signer, which int) (received, masks bignum.Nat, err error) {
	ring := p.holders[signer].Key.N2
	received, masks = bignum.FromUint64(1), bignum.FromUint64(1)
	for peer := range p.others(signer) {
		d, err := ring.ParseUnit(p.views[peer].multiplying.Products[slot(peer, signer)][which].D)
		if err != nil {
			return received, masks, cosign.Malformed(peer, err)
		}
		f, err := ring.ParseUnit(p.views[signer].multiplying.Products[slot(signer, peer)][which].F)
		if err != nil {
			return received, masks, cosign.Malformed(signer, err)
		}
		received, masks = ring.Mul(received, d), ring.Mul(masks, f)
	}
	return received, masks, nil
}

// wrongSum reports which of the two sums of products, if any, is not what it must be.
func (p *party[P, S]) wrongSum() (delta S, which int, wrong bool) {
	var deltaPoints, chiPoints P
	for _, v := range p.views {
		delta, deltaPoints, chiPoints = delta.Add(v.delta), deltaPoints.Add(v.deltaPoint), chiPoints.Add(v.chiPoint)
	}
	if !p.Group.BaseMul(delta).Equal(deltaPoints) {
		return delta, factorGamma, true
	}
	return delta, factorKey, !p.Key.Mul(delta).Equal(chiPoints)
}

func (p *party[P, S]) close(session ceremony.Session, random *hedge.Stream) ([]byte, error) {
	delta, which, wrong := p.wrongSum()
	if wrong {
		return p.testify(session, which, random)
	}
	made, err := p.presigned(delta)
	if err != nil {
		return nil, err
	}
	defer made.Erase()
	if p.goal.digest == nil {
		return nil, nil
	}
	return made.partial(*p.goal.digest), nil
}

func (p *party[P, S]) Finish(session ceremony.Session, in []ceremony.Message) error {
	if err := p.readThrough(roundReveal); err != nil {
		return err
	}
	delta, which, wrong := p.wrongSum()
	if wrong {
		return p.judge(session, which, in)
	}
	made, err := p.presigned(delta)
	if err != nil {
		return err
	}
	if p.goal.digest != nil {
		defer made.Erase()
		return made.combine(*p.goal.digest, in)
	}
	for sender, message := range in {
		if err := cosign.ExpectSilence(sender, message); err != nil {
			made.Erase()
			return err
		}
	}
	p.goal.keep(session.ID, made)
	return nil
}
