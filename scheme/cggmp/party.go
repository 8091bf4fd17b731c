package cggmp

import (
	"iter"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/moduli"
	"github.com/tutti/tutti/share"
)

// A party is one signer in one run. Signers are numbered by their places.
type party[P curve.Point[P, S], S curve.Scalar[S]] struct {
	*cosign.Quorum[P, S]
	own     *share.Share
	holders []moduli.Holder
	goal    goal
	state   state
	views   []*view[P, S] // parsed from the state, as far as needed
}

type state struct {
	_ struct{} `cbor:",toarray"`
	// Seed yields every secret that outlives a round, but for Chi.
	Seed [32]byte
	Chi  []byte
	// Heard contains the broadcasts, by round and sender.
	Heard [][][]byte
}

func newParty[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], s *Signer, signers []int, tweak []byte, goal goal) (*party[P, S], error) {
	quorum, err := cosign.NewQuorum(g, s.own, signers, tweak)
	if err != nil {
		return nil, err
	}
	quorum.ReportTo(goal.result)
	p := &party[P, S]{Quorum: quorum, own: s.own, goal: goal}
	for _, holder := range signers {
		p.holders, p.views = append(p.holders, s.moduli.Holders[holder]), append(p.views, new(view[P, S]))
	}
	return p, nil
}

// Save implements [drive.Stateful].
func (p *party[P, S]) Save() ([]byte, error) { return wire.Marshal(&p.state), nil }

// Load implements [drive.Stateful].
func (p *party[P, S]) Load(state []byte) error { return wire.Unmarshal(state, &p.state) }

func (p *party[P, S]) Erase() {
	p.Quorum.Erase()
	clear(p.state.Seed[:])
	clear(p.state.Chi)
}

// others yields every place but one.
func (p *party[P, S]) others(except int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for place := range p.holders {
			if place != except && !yield(place) {
				return
			}
		}
	}
}

func (p *party[P, S]) Round(session ceremony.Session, round int, in []ceremony.Message) (out ceremony.Outbox, err error) {
	if session.Self != p.Self {
		return out, errPlace
	}
	if round > roundCommit {
		if err := p.hear(session, round-1, in); err != nil {
			return out, err
		}
	}
	random, err := moduli.Random(session, p.own, round)
	if err != nil {
		return out, err
	}
	defer random.Erase()
	switch round {
	case roundCommit:
		out.Broadcast, err = p.commit(session, random)
	case roundMultiply:
		out.Broadcast, err = p.multiply(session, random)
	case roundReveal:
		out.Broadcast, err = p.reveal(session, random)
	default:
		_, _, out.Doomed = p.wrongSum()
		out.Broadcast, err = p.close(session, random)
	}
	return out, err
}

// hear checks a round. The others are told of any fault, and repeat the check.
func (p *party[P, S]) hear(session ceremony.Session, round int, in []ceremony.Message) error {
	var heard [][]byte
	for _, message := range in {
		heard = append(heard, message.Broadcast)
	}
	p.state.Heard = append(p.state.Heard, heard)
	if err := p.readThrough(round - 1); err != nil {
		return err
	}
	faults := make([]error, len(in))
	if err := spread(session, "checking the other signers", len(in), func(sender int) {
		if faults[sender] = p.read(round, sender); faults[sender] == nil && sender != p.Self {
			faults[sender] = p.verify(session, round, p.Self, sender)
		}
	}); err != nil {
		return err
	}
	for sender, fault := range faults {
		if fault != nil {
			return ceremony.Accuse(fault, sender)
		}
	}
	return nil
}

// check is one signer's verdict on another's message, in a round that has been heard.
func (p *party[P, S]) check(session ceremony.Session, round, verifier, sender int) error {
	if round > len(p.state.Heard) || p.readThrough(len(p.state.Heard)) != nil {
		return ceremony.ErrCannotJudge // a batch may have spared this part
	}
	return p.verify(session, round, verifier, sender)
}

// spread does not trust the caller's to run every step, since one may be a check.
func spread(session ceremony.Session, stage string, steps int, do func(step int)) error {
	done := make([]bool, steps)
	once := func(step int) {
		do(step)
		done[step] = true
	}
	if session.Spread == nil {
		for step := range steps {
			once(step)
		}
	} else if err := session.Spread(stage, steps, once); err != nil {
		return err
	}
	if slices.Contains(done, false) {
		return zk.ErrInterrupted
	}
	return nil
}

// A value is k or γ, with the randomness of its ciphertext and of its commitment.
type value[S any] struct {
	scalar, blind S
	nonce         bignum.Nat
}

func (p *party[P, S]) value(which int) value[S] {
	stream := hedge.Expand(&p.state.Seed, "tutti/cggmp/value", transcript.Int(which))
	defer stream.Erase()
	return value[S]{zk.RandomScalar(p.Group, stream), zk.RandomScalar(p.Group, stream), p.holders[p.Self].Key.N.Random(stream)}
}

func (p *party[P, S]) factor(which int) S {
	if which == factorGamma {
		return p.value(valueGamma).scalar
	}
	return p.Secret
}

// witness is this party's side of one multiplication with a peer.
func (p *party[P, S]) witness(peer, which int) zk.AffineWitness {
	stream := hedge.Expand(&p.state.Seed, "tutti/cggmp/mask", transcript.Int(peer), transcript.Int(which))
	defer stream.Erase()
	return zk.AffineWitness{
		X: paillier.FromScalar(p.factor(which)), Y: paillier.RandomBits(stream, zk.MaskBits),
		NonceD: p.holders[peer].Key.N.Random(stream), NonceY: p.holders[p.Self].Key.N.Random(stream),
	}
}
