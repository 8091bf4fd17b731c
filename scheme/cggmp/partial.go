package cggmp

import (
	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/drive"
)

// presigned is a checked presignature. The signature's nonce is γ, and k/δ is its inverse.
type presigned[P curve.Point[P, S], S curve.Scalar[S]] struct {
	quorum *cosign.Quorum[P, S]
	nonce  P
	// k and chi are this signer's secrets, and points contains each signer's two times the nonce.
	k, chi    S
	points    [][2]P
	overDelta S
}

func (p *party[P, S]) presigned(delta S) (*presigned[P, S], error) {
	if delta.IsZero() {
		return nil, errDegenerate
	}
	chi, err := p.Group.ParseScalar(p.state.Chi)
	made := &presigned[P, S]{quorum: p.Quorum, nonce: p.nonce(), k: p.value(valueK).scalar, chi: chi, overDelta: delta.Invert()}
	for _, v := range p.views {
		made.points = append(made.points, [2]P{v.deltaPoint, v.chiPoint})
	}
	return made, err
}

func (p *presigned[P, S]) Erase() { p.k, p.chi = *new(S), *new(S) }

// weights returns m/δ and r/δ.
func (p *presigned[P, S]) weights(digest [32]byte) (m, r S) {
	return p.quorum.Group.ReduceScalar(digest[:]).Mul(p.overDelta), p.quorum.R(p.nonce).Mul(p.overDelta)
}

func (p *presigned[P, S]) partial(digest [32]byte) []byte {
	defer p.Erase()
	m, r := p.weights(digest)
	return m.Mul(p.k).Add(r.Mul(p.chi)).Bytes()
}

// combine checks each partial against what its sender published while presigning.
func (p *presigned[P, S]) combine(digest [32]byte, in []ceremony.Message) error {
	g := p.quorum.Group
	m, r := p.weights(digest)
	var sum, zero S
	for sender, message := range in {
		part, err := g.ParseScalar(message.Broadcast)
		if err != nil {
			return cosign.Malformed(sender, err)
		}
		points := []P{p.points[sender][0], p.points[sender][1], p.nonce}
		if sender != p.quorum.Self && !g.VarTimeMultiMul(zero, []S{m, r, part.Neg()}, points).IsIdentity() {
			return ceremony.Blame(errPartial, sender)
		}
		sum = sum.Add(part)
	}
	return p.quorum.Conclude(digest, p.nonce, sum)
}

func (p *presigned[P, S]) completion(digest [32]byte, rounds int, to *cosign.Result) drive.Engine {
	p.quorum.ReportTo(to)
	return completing[P, S]{p, digest, rounds}
}

type completing[P curve.Point[P, S], S curve.Scalar[S]] struct {
	*presigned[P, S]
	digest [32]byte
	rounds int
}

func (c completing[P, S]) Round(session ceremony.Session, round int, _ []ceremony.Message) (ceremony.Outbox, error) {
	if session.Self != c.quorum.Self {
		return ceremony.Outbox{}, errPlace
	}
	if round < c.rounds {
		return ceremony.Outbox{}, nil
	}
	return ceremony.Outbox{Broadcast: c.partial(c.digest)}, nil
}

func (c completing[P, S]) Finish(_ ceremony.Session, in []ceremony.Message) error {
	return c.combine(c.digest, in)
}
