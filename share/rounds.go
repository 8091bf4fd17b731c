package share

import (
	"cmp"
	"fmt"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
)

// A dealing is the mathematics of all three protocols: the threshold key
// generation of the CGGMP24 specification, with constant terms that depend on
// the kind. Its rounds are functions from one state to the next.
type dealing[P curve.Point[P, S], S curve.Scalar[S]] struct {
	group[P, S]
	*setup
}

// drawn is the state after round 1.
type drawn[S any] struct {
	polynomial []S // empty unless this party deals
	nonce      S
	opening    []byte
}

// received is the state after round 3.
type received[P, S any] struct {
	public *Public
	secret S   // zero unless this party holds
	nonces []P // by party
}

// commit is round 1. It draws everything that this party contributes.
func (d *dealing[P, S]) commit(session ceremony.Session) (*drawn[S], commitment, error) {
	if err := d.checkSelf(session.Self); err != nil {
		return nil, commitment{}, err
	}
	context := [][]byte{session.ID[:], transcript.Int(session.Self)}
	if d.own != nil {
		context = append(context, d.own.secret())
	}
	source, err := newSource(session.Rand, context...)
	if err != nil {
		return nil, commitment{}, err
	}
	defer source.erase()

	state, o, role := new(drawn[S]), opening{Salt: source.next()}, d.roles[session.Self]
	if role.Dealer != None {
		state.polynomial = d.drawPolynomial(source, d.threshold)
		if err := d.fixConstant(&state.polynomial[0], session.Self); err != nil {
			return nil, commitment{}, err
		}
		o.Coefficients = d.EncodePoints(d.baseMulAll(state.polynomial[d.unsent():]))
	}
	if role.Holder != None {
		state.nonce = d.scalarFrom(source.next())
		o.Nonce = d.BaseMul(state.nonce).Bytes()
	}
	if d.kind == keygen {
		chainCode := source.next()
		o.ChainCode = chainCode[:]
	}
	state.opening = wire.Marshal(o)
	return state, commitTo(session, session.Self, state.opening), nil
}

func (d *dealing[P, S]) fixConstant(constant *S, self int) error {
	switch d.kind {
	case refresh:
		*constant = d.NewScalar(0)
	case reshare:
		x, err := Scalar(d.Group, d.own)
		if err != nil {
			return err
		}
		*constant = d.weights()[self].Mul(x)
	}
	return nil
}

// weights returns, by party, the factors with which the dealers' old shares sum
// to the key.
func (d *dealing[P, S]) weights() []S {
	var parties []int
	var positions []S
	for party, role := range d.roles {
		if role.Dealer != None {
			parties, positions = append(parties, party), append(positions, d.tableOf(d.old).Positions[role.Dealer])
		}
	}
	weights := make([]S, len(d.roles))
	for i, weight := range Lagrange(d.Group, positions) {
		weights[parties[i]] = weight
	}
	return weights
}

// positions returns those of the new holders.
func (d *dealing[P, S]) positions() []S {
	if d.kind == refresh {
		return d.tableOf(d.old).Positions
	}
	return d.counting(d.holders())
}

// distribute is round 2, beside the opening. It returns each party's share of
// this one's polynomial.
func (d *dealing[P, S]) distribute(state *drawn[S]) [][]byte {
	shares, positions := make([][]byte, len(d.roles)), d.positions()
	for party, role := range d.roles {
		if role.Holder != None && len(state.polynomial) > 0 {
			shares[party] = evaluate(state.polynomial, positions[role.Holder]).Bytes()
		}
	}
	return shares
}

// receive is round 3. It checks the openings and this party's shares, and
// returns the response of its proof, if it is a new holder.
func (d *dealing[P, S]) receive(session ceremony.Session, nonce S, commitments []commitment, in []ceremony.Message) (*received[P, S], []byte, error) {
	all := make([]contribution[P], len(d.roles))
	shares := make([]S, len(d.roles))
	defer clear(shares)
	holder := d.roles[session.Self].Holder
	err := d.blameEach(func(party int, role Role) (err error) {
		if commitTo(session, party, in[party].Broadcast) != commitments[party] {
			return errOpening
		}
		if all[party], err = d.readOpening(party, in[party].Broadcast); err == nil {
			shares[party], err = d.readScalar(in[party].Direct, role.Dealer != None && holder != None)
		}
		return err
	})
	if err == nil && d.kind == reshare {
		err = d.checkConstants(all)
	}
	if err != nil {
		return nil, nil, err
	}

	state := new(received[P, S])
	if state.public, err = d.sum(all, epochHash(session, commitments, in)); err != nil {
		return nil, nil, err
	}
	for _, c := range all {
		state.nonces = append(state.nonces, c.nonce)
	}
	if holder == None {
		return state, nil, nil
	}
	if state.secret, err = d.addShares(state.public, holder, all, shares); err != nil {
		return nil, nil, err
	}
	e := d.challenge(session, session.Self, state.public, state.nonces[session.Self])
	return state, nonce.Add(e.Mul(state.secret)).Bytes(), nil
}

// epochHash covers the openings too, so nobody can predict it in round 1. That
// makes it the joint randomness of the proofs.
func epochHash(session ceremony.Session, commitments []commitment, in []ceremony.Message) [32]byte {
	items := [][]byte{session.ID[:]}
	for party := range commitments {
		items = append(items, commitments[party][:], in[party].Broadcast)
	}
	return transcript.Sum("tutti/share/epoch", items...)
}

// checkConstants compares each dealer with its old public share. The weighted shares
// of a quorum sum to the key, so the key cannot change.
func (d *dealing[P, S]) checkConstants(all []contribution[P]) error {
	weights, old := d.weights(), d.tableOf(d.old)
	return d.blameEach(func(party int, role Role) error {
		if role.Dealer != None && !old.Shares[role.Dealer].Mul(weights[party]).Equal(all[party].coefficients[0]) {
			return errConstant
		}
		return nil
	})
}

// sum adds up the dealers' polynomials, and computes every public share.
func (d *dealing[P, S]) sum(all []contribution[P], hash [32]byte) (*Public, error) {
	total := make([]P, d.threshold)
	var chainCodes [][]byte
	for _, c := range all {
		for k, coefficient := range c.coefficients {
			total[k] = total[k].Add(coefficient)
		}
		chainCodes = append(chainCodes, c.chainCode)
	}
	t := Table[P, S]{Key: total[0], Positions: d.positions()}
	for holder := range t.Positions {
		t.Shares = append(t.Shares, d.varTimeEvaluate(total, t.Positions, holder))
	}

	if d.kind == refresh {
		old := d.tableOf(d.old)
		t.Key = old.Key
		for holder := range t.Shares {
			t.Shares[holder] = t.Shares[holder].Add(old.Shares[holder])
		}
	} else if d.threshold > 1 && total[d.threshold-1].IsIdentity() {
		// Only all dealers together can arrange this, which a newcomer may face.
		return nil, fmt.Errorf("%w: the leading coefficients cancel", errDegree)
	}
	if d.kind == keygen {
		return d.publish(t, d.threshold, transcript.Sum("tutti/share/chain code", chainCodes...), Epoch{1, hash})
	}
	return d.publish(t, d.threshold, d.old.ChainCode(), Epoch{d.old.record.Counter + 1, hash})
}

// addShares returns this holder's new secret. It checks the sum first: errors
// that cancel leave the secret that honest shares would have given.
func (d *dealing[P, S]) addShares(public *Public, holder int, all []contribution[P], shares []S) (secret S, err error) {
	var zero S
	if d.kind == refresh {
		if secret, err = Scalar(d.Group, d.own); err != nil {
			return zero, err
		}
	}
	for _, share := range shares {
		secret = secret.Add(share)
	}
	t := d.tableOf(public)
	if d.BaseMul(secret).Equal(t.Shares[holder]) {
		return secret, nil
	}
	err = d.blameEach(func(party int, _ Role) error {
		if !d.BaseMul(shares[party]).Equal(d.varTimeEvaluate(all[party].coefficients, t.Positions, holder)) {
			return ErrBadShare
		}
		return nil
	})
	return zero, cmp.Or(err, ErrWrongSecret)
}

func (d *dealing[P, S]) challenge(session ceremony.Session, prover int, public *Public, nonce P) S {
	r, holder := &public.record, d.roles[prover].Holder
	return d.scalarFrom(transcript.Sum("tutti/share/proof",
		session.ID[:], transcript.Int(prover), r.Hash[:], r.Key, r.Positions[holder], r.Shares[holder], nonce.Bytes()))
}

// verify ends the run. It checks each new holder's Schnorr proof for its public share.
func (d *dealing[P, S]) verify(session ceremony.Session, state *received[P, S], in []ceremony.Message) error {
	return d.blameEach(func(party int, role Role) error {
		response, err := d.readScalar(in[party].Broadcast, role.Holder != None)
		if err != nil || role.Holder == None {
			return err
		}
		nonce, statement := state.nonces[party], d.tableOf(state.public).Shares[role.Holder]
		e := d.challenge(session, party, state.public, nonce)
		if !d.VarTimeMultiMul(response, []S{e.Neg()}, []P{statement}).Equal(nonce) {
			return errProof
		}
		return nil
	})
}

// readScalar requires a scalar where one is expected, and nothing elsewhere.
func (d *dealing[P, S]) readScalar(data []byte, expected bool) (scalar S, err error) {
	if !expected && len(data) > 0 {
		return scalar, ceremony.ErrMalformed
	}
	if expected {
		if scalar, err = d.ParseScalar(data); err != nil {
			return scalar, fmt.Errorf("%w: %w", ceremony.ErrMalformed, err)
		}
	}
	return scalar, nil
}

// blameEach names every party that fails a check, with the first one's fault.
func (s *setup) blameEach(check func(party int, role Role) error) error {
	var cause error
	var culprits []int
	for party, role := range s.roles {
		if err := check(party, role); err != nil {
			cause, culprits = cmp.Or(cause, err), append(culprits, party)
		}
	}
	if cause == nil {
		return nil
	}
	return ceremony.Blame(cause, culprits[0], culprits[1:]...)
}
