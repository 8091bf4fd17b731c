package lindell

import (
	"bytes"
	"errors"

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
)

// A party is one holder in one run. The key is the sum of the two shares, and
// the signature's nonce the product of the two nonces.
type party[P curve.Point[P, S], S curve.Scalar[S]] struct {
	*cosign.Quorum[P, S]
	signer *Signer
	digest [32]byte
	// helperShare is the key less the point of the owner's encrypted share.
	helperShare P
	state       state
}

type state struct {
	_ struct{} `cbor:",toarray"`
	// Secret is this holder's nonce.
	Secret []byte
	// Pending is the owner's opening, or for the helper the commitment to it.
	Pending []byte
	Points  [2][]byte
}

func newParty[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], s *Signer, tweak []byte, digest [32]byte, to *cosign.Result) (*party[P, S], error) {
	q, err := cosign.NewQuorum(g, s.own, pair, tweak)
	if err != nil {
		return nil, err
	}
	p := &party[P, S]{Quorum: q, signer: s, digest: digest, helperShare: q.Shares[helper].Mul(q.Weights[helper])}
	if len(tweak) > 0 {
		// The encrypted share cannot move, so the helper takes the owner's part of the tweak too.
		shift, err := g.ParseScalar(tweak)
		if err != nil {
			return nil, err
		}
		shift = shift.Mul(q.Weights[owner])
		q.Secret, p.helperShare = q.Secret.Add(shift), p.helperShare.Add(g.BaseMul(shift))
	}
	if q.Self == owner {
		q.Erase() // its share enters only through the ciphertext
	}
	q.ReportTo(to)
	return p, nil
}

// Save implements [drive.Stateful].
func (p *party[P, S]) Save() ([]byte, error) { return wire.Marshal(&p.state), nil }

// Load implements [drive.Stateful].
func (p *party[P, S]) Load(state []byte) error { return wire.Unmarshal(state, &p.state) }

func (p *party[P, S]) Erase() {
	p.Quorum.Erase()
	clear(p.state.Secret)
}

func (p *party[P, S]) Round(session ceremony.Session, round int, in []ceremony.Message) (out ceremony.Outbox, err error) {
	if session.Self != p.Self {
		return out, errPlace
	}
	if round > roundCommit && speaker(round) != p.Self {
		return out, cosign.ExpectSilence(1-p.Self, in[1-p.Self])
	}
	if speaker(round) != p.Self {
		return out, nil
	}
	random, err := moduli.Random(session, p.signer.own, round)
	if err != nil {
		return out, err
	}
	defer random.Erase()
	switch round {
	case roundCommit:
		p.state.Pending = wire.Marshal(opening{Nonce: p.drawNonce(session, random), Salt: [32]byte(random.Bytes(32))})
		out.Broadcast = commitment(session, p.state.Pending)
	case roundNonce:
		if p.state.Pending = in[owner].Broadcast; len(p.state.Pending) != 32 {
			return out, cosign.Malformed(owner, errors.New("a commitment has the wrong length"))
		}
		out.Broadcast = wire.Marshal(p.drawNonce(session, random))
	case roundOpen:
		var theirs nonce
		if theirs, err = cosign.Decode[nonce](helper, in[helper].Broadcast); err == nil {
			out.Broadcast, err = p.state.Pending, p.takeNonce(session, helper, theirs)
		}
	case roundEncrypt:
		out.Broadcast, err = p.encrypt(session, in[owner].Broadcast, random)
	default:
		out.Broadcast, err = p.decrypt(session, in[helper].Broadcast)
	}
	return out, err
}

func commitment(session ceremony.Session, opening []byte) []byte {
	sum := transcript.Sum("tutti/lindell/commitment", session.ID[:], transcript.Int(owner), opening)
	return sum[:]
}

func nonceContext(session ceremony.Session, prover int) zk.Context {
	return moduli.Context(session, "nonce", prover, 1-prover, 0)
}

func (p *party[P, S]) drawNonce(session ceremony.Session, random *hedge.Stream) nonce {
	k := zk.RandomScalar(p.Group, random)
	point := p.Group.BaseMul(k)
	p.state.Secret, p.state.Points[p.Self] = k.Bytes(), point.Bytes()
	return nonce{Point: point.Bytes(), Proof: zk.Knowledge[P, S]{Group: p.Group, X: point}.Prove(nonceContext(session, p.Self), k, random)}
}

func (p *party[P, S]) takeNonce(session ceremony.Session, sender int, theirs nonce) error {
	point, err := p.Group.ParsePoint(theirs.Point)
	if err != nil {
		return cosign.Malformed(sender, err)
	}
	p.state.Points[sender] = theirs.Point
	return moduli.Verdict(sender, errNonce, zk.Knowledge[P, S]{Group: p.Group, X: point}.Verify(nonceContext(session, sender), theirs.Proof))
}

// statement is what the helper proves, less its ciphertext. Each side computes r itself.
func (p *party[P, S]) statement() (s zk.Partial[P, S], k S, nonce P, err error) {
	points, err := p.Group.ParsePoints(p.state.Points[:])
	if err == nil {
		k, err = p.Group.ParseScalar(p.state.Secret)
	}
	if err != nil {
		return s, k, nonce, err
	}
	nonce = points[1-p.Self].Mul(k)
	owners := p.signer.moduli.Holders[owner]
	s = zk.Partial[P, S]{
		Group: p.Group, Verifier: owners.Pedersen, Key: owners.Key, Share: p.signer.encrypted,
		Nonce: points[helper], Public: p.helperShare, M: p.Group.ReduceScalar(p.digest[:]), R: p.R(nonce),
	}
	if s.R.IsZero() {
		err = errDegenerate
	}
	return s, k, nonce, err
}

func signatureContext(session ceremony.Session) zk.Context {
	return moduli.Context(session, "signature", helper, owner, 0)
}

func (p *party[P, S]) encrypt(session ceremony.Session, data []byte, random *hedge.Stream) ([]byte, error) {
	if !bytes.Equal(commitment(session, data), p.state.Pending) {
		return nil, ceremony.Blame(errOpening, owner)
	}
	opened, err := cosign.Decode[opening](owner, data)
	if err == nil {
		err = p.takeNonce(session, owner, opened.Nonce)
	}
	if err != nil {
		return nil, err
	}
	s, k, _, err := p.statement()
	if err != nil {
		return nil, err
	}
	return p.prove(session, s, p.witness(s, k, random), random), nil
}

// witness draws a multiple of the order that hides all of the plaintext but s.
// With the slack in the owner's range proof, what it hides has up to 1026 bits.
func (p *party[P, S]) witness(s zk.Partial[P, S], k S, random *hedge.Stream) zk.PartialWitness {
	inverse := k.Invert()
	return zk.PartialWitness{
		W:     [3]bignum.Nat{paillier.FromScalar(inverse), paillier.FromScalar(inverse.Mul(p.Secret)), paillier.RandomBits(random, zk.MaskBits)},
		Nonce: s.Key.N.Random(random),
	}
}

func (p *party[P, S]) prove(session ceremony.Session, s zk.Partial[P, S], w zk.PartialWitness, random *hedge.Stream) []byte {
	s.C = s.Ciphertext(w)
	message := encryptedSignature{Ciphertext: s.Key.N2.Encode(s.C), Proof: s.Prove(signatureContext(session), w, random)}
	for _, secret := range append(w.W[:], w.Nonce) {
		secret.Erase()
	}
	return wire.Marshal(message)
}

func (p *party[P, S]) decrypt(session ceremony.Session, data []byte) (signature []byte, err error) {
	message, err := cosign.Decode[encryptedSignature](helper, data)
	if err != nil {
		return nil, err
	}
	s, k, nonce, err := p.statement()
	if err != nil {
		return nil, err
	}
	if s.C, err = s.Key.N2.ParseUnit(message.Ciphertext); err == nil {
		err = s.Verify(signatureContext(session), message.Proof)
	}
	if err != nil {
		return nil, moduli.Verdict(helper, errCiphertext, err)
	}
	// The run reports no signature before it is done: the guard may yet fail.
	trial := *p.Quorum
	trial.ReportTo(new(cosign.Result))
	err = p.signer.lock.decrypting(func() error {
		scalar := paillier.DecryptScalar(p.Group, s.Key, s.C).Mul(k.Invert())
		signature = scalar.Bytes()
		return trial.Conclude(p.digest, nonce, scalar)
	})
	return signature, err
}

func (p *party[P, S]) Finish(_ ceremony.Session, in []ceremony.Message) error {
	if err := cosign.ExpectSilence(helper, in[helper]); err != nil {
		return err
	}
	s, err := p.Group.ParseScalar(in[owner].Broadcast)
	if err != nil {
		return cosign.Malformed(owner, err)
	}
	_, _, nonce, err := p.statement()
	if err != nil {
		return err
	}
	if err := p.Conclude(p.digest, nonce, s); err != nil {
		return ceremony.Blame(err, owner)
	}
	return nil
}
