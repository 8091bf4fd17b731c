package moduli

import (
	"bytes"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/safeprime"
	"github.com/tutti/tutti/share"
)

// Why a holder is blamed.
var (
	ErrOpening  = errors.New("the moduli differ from their commitment")
	ErrModuli   = errors.New("the moduli are unsound")
	ErrPedersen = errors.New("the proof of the Pedersen parameters fails")
	ErrBlum     = errors.New("the proof of the Paillier modulus fails")
	ErrFactor   = errors.New("the proof that the Paillier modulus has no small factor fails")
)

var errUnproved = errors.New("the moduli have not passed their proofs")

// The rounds of an [Exchange].
const (
	RoundCommit = iota + 1
	RoundOpen
	RoundProve
)

type opening struct {
	_      struct{} `cbor:",toarray"`
	Moduli published
	Proof  zk.PedersenProof
	// Contribution goes into the joint string that the later proofs cover.
	Contribution, Salt [32]byte
}

// An Exchange is CGGMP24's auxiliary setup, among all holders of a key in their order.
type Exchange struct {
	layout Layout
	own    *share.Share
	state  exchangeState
	// Vet may refuse a modulus once it is opened, before anything is encrypted under it.
	Vet func(holder int, modulus []byte) error
}

type exchangeState struct {
	_           struct{} `cbor:",toarray"`
	Own         secrets
	Opening     []byte
	Commitments [][]byte
	Holders     []published
	Joint       [32]byte
	Proved      bool
}

// Plan describes the exchange for a share that passed [cosign.CheckShare].
func (l Layout) Plan(own *share.Share) ceremony.Plan {
	const framing = 128
	return ceremony.Plan{
		Name: l.Scheme + "/setup/1", Parties: own.Public().Holders(),
		Terms: []ceremony.Term{{Name: "set of public shares", Value: own.Public().Marshal()}},
		Rounds: []ceremony.Round{
			{MaxBroadcast: 32, Echo: ceremony.EchoFirst},
			// The echoed commitments fix the openings, and each holder checks the proofs for itself.
			{MaxBroadcast: 4*paillier.ModulusSize + zk.PedersenProofSize + framing, Echo: ceremony.EchoNone},
			{MaxBroadcast: zk.BlumProofSize, MaxDirect: zk.FactorProofSize, Echo: ceremony.EchoNone},
		},
	}
}

// NewExchange spends the primes. With none, the exchange can only resume a paused one.
func (l Layout) NewExchange(own *share.Share, primes []*safeprime.Prime) (*Exchange, error) {
	e := &Exchange{layout: l, own: own}
	if wanted := l.Primes(own.Index()); len(primes) != wanted && len(primes) > 0 {
		return nil, fmt.Errorf("%w: %d, not %d", ErrPrimes, wanted, len(primes))
	}
	for _, prime := range primes {
		data, err := prime.MarshalSecret()
		if err == nil && slices.ContainsFunc(e.state.Own.Primes, func(other []byte) bool { return subtle.ConstantTimeCompare(data, other) == 1 }) {
			err = errors.New("one is repeated")
		}
		if err != nil {
			clear(data)
			e.Erase()
			return nil, fmt.Errorf("%w: %w", ErrPrimes, err)
		}
		e.state.Own.Primes = append(e.state.Own.Primes, data)
	}
	return e, nil
}

// Save implements [drive.Stateful].
func (e *Exchange) Save() ([]byte, error) { return wire.Marshal(&e.state), nil }

// Load implements [drive.Stateful].
func (e *Exchange) Load(state []byte) error { return wire.Unmarshal(state, &e.state) }

// Erase implements [drive.Engine].
func (e *Exchange) Erase() { e.state.Own.erase() }

// Format prints a placeholder.
func (Exchange) Format(f fmt.State, _ rune) { fmt.Fprint(f, "moduli.Exchange(hidden)") }

// Random hedges a round's secrets with the session and the share.
func Random(session ceremony.Session, own *share.Share, round int) (*hedge.Stream, error) {
	secret := own.Secret()
	defer clear(secret)
	return hedge.New(session.Rand, "tutti/moduli/random", session.ID[:], secret, transcript.Int(round))
}

// Round implements [drive.Engine].
func (e *Exchange) Round(session ceremony.Session, round int, in []ceremony.Message) (ceremony.Outbox, error) {
	if session.Self != e.own.Index() {
		return ceremony.Outbox{}, errors.New("the parties' indices differ from their places among the holders")
	}
	random, err := Random(session, e.own, round)
	if err != nil {
		return ceremony.Outbox{}, err
	}
	defer random.Erase()
	switch round {
	case RoundCommit:
		return e.commit(session, random)
	case RoundOpen:
		for party, message := range in {
			if len(message.Broadcast) != 32 {
				return ceremony.Outbox{}, cosign.Malformed(party, errors.New("a commitment has the wrong length"))
			}
			e.state.Commitments = append(e.state.Commitments, message.Broadcast)
		}
		return ceremony.Outbox{Broadcast: e.state.Opening}, nil
	}
	holders, err := e.takeOpenings(session, in)
	if err != nil {
		return ceremony.Outbox{}, err
	}
	return e.prove(session, holders, random)
}

func commitment(session ceremony.Session, party int, opening []byte) []byte {
	sum := transcript.Sum("tutti/moduli/commitment", session.ID[:], transcript.Int(party), opening)
	return sum[:]
}

func (e *Exchange) commit(session ceremony.Session, random *hedge.Stream) (out ceremony.Outbox, err error) {
	own, self := &e.state.Own, session.Self
	if len(own.Primes) == 0 {
		return out, ErrPrimes
	}
	n, err := own.modulus(0)
	if err != nil {
		return out, err
	}
	pedersen := paillier.GeneratePedersen(n, random)
	own.Lambda = n.Encode(pedersen.Lambda)
	o := opening{
		Moduli:       published{Modulus: n.Bytes(), S: n.Encode(pedersen.S), T: n.Encode(pedersen.T)},
		Contribution: [32]byte(random.Bytes(32)), Salt: [32]byte(random.Bytes(32)),
	}
	if e.layout.HasKey(self) {
		if n, err = own.modulus(1); err != nil {
			return out, err
		}
		o.Moduli.Paillier = n.Bytes()
	}
	if o.Proof, err = zk.ProvePedersen(Context(session, "pedersen", self, self, 0), pedersen, random); err != nil {
		return out, err
	}
	e.state.Opening = wire.Marshal(o)
	return ceremony.Outbox{Broadcast: commitment(session, self, e.state.Opening)}, nil
}

func (e *Exchange) takeOpenings(session ceremony.Session, in []ceremony.Message) ([]Holder, error) {
	var openings []opening
	var contributions [][]byte
	for party, message := range in {
		if !bytes.Equal(commitment(session, party, message.Broadcast), e.state.Commitments[party]) {
			return nil, ceremony.Blame(ErrOpening, party)
		}
		o, err := cosign.Decode[opening](party, message.Broadcast)
		if err != nil {
			return nil, err
		}
		openings, contributions = append(openings, o), append(contributions, o.Contribution[:])
		e.state.Holders = append(e.state.Holders, o.Moduli)
	}
	e.state.Opening, e.state.Joint = nil, transcript.Sum("tutti/moduli/joint", append(contributions, session.ID[:])...)
	holders, err := e.holders()
	for party, o := range openings {
		for _, modulus := range o.Moduli.moduli() {
			if err == nil && e.Vet != nil {
				err = e.Vet(party, modulus)
			}
		}
		if err == nil && party != session.Self {
			err = Verdict(party, ErrPedersen, o.Proof.Verify(Context(session, "pedersen", party, party, 0), holders[party].Pedersen))
		}
	}
	return holders, err
}

func (e *Exchange) holders() (holders []Holder, err error) {
	for party, p := range e.state.Holders {
		var own *secrets
		if party == e.own.Index() {
			own = &e.state.Own
		}
		holder, err := p.parse(e.layout.HasKey(party), own)
		if err != nil && own != nil {
			return nil, err // a fault of this machine, and no cheating
		}
		if err != nil {
			return nil, Verdict(party, ErrModuli, err)
		}
		holders = append(holders, holder)
	}
	return holders, nil
}

// joint is the context of a proof that no party could have prepared.
func (e *Exchange) joint(session ceremony.Session, purpose string, prover, to int) zk.Context {
	session.ID = e.state.Joint
	return Context(session, purpose, prover, to, 0)
}

func (e *Exchange) prove(session ceremony.Session, holders []Holder, random *hedge.Stream) (ceremony.Outbox, error) {
	self, out := session.Self, ceremony.Outbox{Direct: make([][]byte, len(holders))}
	key := holders[self].Key
	if key == nil {
		return out, nil
	}
	for party, holder := range holders {
		if party != self {
			out.Direct[party] = wire.Marshal(zk.ProveFactor(e.joint(session, "factor", self, party), holder.Pedersen, key.N, random))
		}
	}
	proof, err := zk.ProveBlum(e.joint(session, "blum", self, self), key.N, random)
	out.Broadcast = wire.Marshal(proof)
	return out, err
}

// Verify takes the messages of [RoundProve].
func (e *Exchange) Verify(session ceremony.Session, in []ceremony.Message) error {
	holders, err := e.holders()
	for party, message := range in {
		if err == nil && party != session.Self {
			err = e.verifyKey(session, holders, party, message)
		}
	}
	if err == nil {
		err = checkCoprime(holders, session.Self)
	}
	e.state.Proved = err == nil
	return err
}

func (e *Exchange) verifyKey(session ceremony.Session, holders []Holder, party int, message ceremony.Message) error {
	key, self := holders[party].Key, session.Self
	if key == nil {
		return cosign.ExpectSilence(party, message)
	}
	factor, err := cosign.Decode[zk.FactorProof](party, message.Direct)
	if err != nil {
		return err
	}
	blum, err := cosign.Decode[zk.BlumProof](party, message.Broadcast)
	if err != nil {
		return err
	}
	if err := factor.Verify(e.joint(session, "factor", party, self), holders[self].Pedersen, key.N); err != nil {
		return Verdict(party, ErrFactor, err)
	}
	return Verdict(party, ErrBlum, blum.Verify(e.joint(session, "blum", party, party), key.N))
}

// checkCoprime blames nobody. The commitments kept anyone from copying a fresh
// modulus, so this is two homes with one stock of primes, or a prime used before.
func checkCoprime(holders []Holder, self int) error {
	moduli := func(h Holder) []*paillier.Modulus {
		if h.Key == nil {
			return []*paillier.Modulus{h.Pedersen.N}
		}
		return []*paillier.Modulus{h.Pedersen.N, h.Key.N}
	}
	for party, holder := range holders {
		for _, theirs := range moduli(holder) {
			for _, ours := range moduli(holders[self]) {
				if party != self && !ours.VarTimeIsUnit(ours.Reduce(theirs.Nat())) {
					return fmt.Errorf("%w: one of party %d's, and one of this party's", ErrSharedPrime, party)
				}
			}
		}
	}
	return nil
}

// Set returns the outcome, once Verify has passed.
func (e *Exchange) Set() (*Set, error) {
	if !e.state.Proved {
		return nil, errUnproved
	}
	data := wire.MarshalVersion(storedVersion, stored{Binding: e.layout.binding(e.own), Holders: e.state.Holders, Own: e.state.Own})
	defer clear(data)
	return e.layout.Parse(e.own, data)
}
