package member

import (
	"bytes"
	"errors"
	"slices"

	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/bip373"
	"github.com/tutti/tutti/internal/btc"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/scheme/musig2"
	"github.com/tutti/tutti/share/derive"
)

// maxTurns is needed since children of one key can fill every seat of every session.
const maxTurns = 2048

// A cosigner is one MuSig2 participant: a group's member, or a key held alone.
type cosigner struct {
	secret *musig2.SecretKey
	// A member has group, and signs for no other aggregate. A key held alone has chainCode.
	group     *payload.Key
	chainCode [32]byte
	// wallets holds the IDs of the descriptors that the home knows for this key.
	wallets []string
}

// cosigner prefers a participant key: a group's key that took its name later can still sign with its group.
func (m *Member) cosigner(name string) (*cosigner, error) {
	r, err := m.loadParticipant(name)
	if err == nil {
		defer clear(r.Secret[:])
		secret, err := r.open()
		return &cosigner{secret: secret, chainCode: r.ChainCode, wallets: m.knownWallets(name)}, err
	}
	if !errors.Is(err, ErrNoKey) {
		return nil, err
	}
	k, h, err := m.held(name)
	if err != nil {
		return nil, err
	}
	if h.musig2 == nil {
		return nil, failf(Refused, "only MuSig2 signs through a PSBT's fields, and the scheme of %s is %s", k.Name, h.scheme.name)
	}
	if err := k.checkPurpose(payloadBody{Kind: PurposeBitcoin}); err != nil {
		return nil, err
	}
	return &cosigner{secret: h.musig2.SecretKey(custody.Grant()), group: h.payloadKey(), wallets: m.knownWallets(name)}, nil
}

// A reading is a PSBT as one participant has understood it.
type reading struct {
	// spend gives the summary, whose warnings cover the input of every turn.
	spend bip373.Spend
	tx    *bip373.Transaction
	turns []turn
}

func (c *cosigner) read(body payloadBody) (*reading, error) {
	if body.Kind != PurposeBitcoin || body.Prehashed || len(body.Path) > 0 {
		return nil, failf(BadInput, "only a PSBT, without a path, can be co-signed")
	}
	if err := body.checkSize(); err != nil {
		return nil, err
	}
	read := c.readAlone
	if c.group != nil {
		read = c.readAsMember
	}
	r, err := read(payload.Request{Data: body.Data, Params: body.Params})
	switch {
	case errors.Is(err, bip373.ErrBadPartial):
		return nil, failf(Refused, "%w; %w", err, ErrStartOver)
	case err != nil:
		return nil, &Error{Class: BadInput, Err: err}
	case len(r.turns) == 0:
		return nil, failf(BadInput, "nothing in the PSBT is for this key to sign: no unfinished input has it in %s, for a key that the coin uses", psbt.InMuSig2Participants)
	}
	return r, nil
}

// decode reads the PSBT for a key, which may be nil.
func (c *cosigner) decode(request payload.Request, key *payload.Key) (bip373.Spend, error) {
	if key != nil {
		key.Wallets = c.wallets
	}
	return bip373.Read(request, key)
}

// readAsMember takes a turn at just those signatures that [Member.Sign] would make.
func (c *cosigner) readAsMember(request payload.Request) (r *reading, err error) {
	r = new(reading)
	if r.spend, err = c.decode(request, c.group); err != nil {
		return nil, err
	}
	packet := r.spend.Packet()
	for _, signing := range r.spend.Sighashes() {
		packet.Inputs[signing.Input].SetAggregate(psbt.InMuSig2Participants, psbt.Aggregate{Key: c.group.PublicKey, Participants: c.group.Participants})
	}
	if r.tx, err = bip373.Open(packet); err != nil {
		return nil, err
	}
	for _, session := range r.tx.Sessions {
		wanted := func(s btc.Sighash) bool {
			return bytes.Equal(s.Message, session.Sighash) && s.Input == session.Input
		}
		if bytes.Equal(session.Aggregate[:], c.group.PublicKey) && slices.ContainsFunc(r.spend.Sighashes(), wanted) {
			r.turns = append(r.turns, turn{session, c.secret})
		}
	}
	return r, nil
}

func (c *cosigner) readAlone(request payload.Request) (r *reading, err error) {
	r = new(reading)
	packet, err := psbt.Parse(request.Data)
	if err != nil {
		return nil, err
	}
	if r.tx, err = bip373.Open(packet); err != nil {
		return nil, err
	}
	for _, session := range r.tx.Sessions {
		seats, err := session.Seats(c.secret.PublicKey(), c.chainCode)
		if err != nil {
			return nil, err
		}
		if len(r.turns)+len(seats) > maxTurns {
			return nil, psbt.InMuSig2Participants.Errorf(session.Input, "the PSBT asks this key for more than %d partial signatures", maxTurns)
		}
		for _, seat := range seats {
			secret, err := c.child(seat.Tweak)
			if err != nil {
				return nil, err
			}
			r.turns = append(r.turns, turn{session, secret})
		}
	}
	key := walletKeyOf(r.turns)
	if r.spend, err = c.decode(request, key); err == nil && key != nil && !r.coversTurns() {
		key = nil // without a key, it warns of every input
		r.spend, err = c.decode(request, key)
	}
	if err != nil || key != nil && !slices.ContainsFunc(r.turns, r.hasScripts) {
		return r, err
	}
	inputs := make([]int, len(r.turns))
	for i, t := range r.turns {
		inputs[i] = t.Input
	}
	return r, r.spend.SignJointly(slices.Compact(inputs), c.wallets)
}

// hasScripts reports whether a turn's coin may have spenders other than its aggregate.
func (r *reading) hasScripts(t turn) bool {
	return t.LeafHash != nil || r.tx.Packet.Inputs[t.Input].Has(psbt.InTapMerkleRoot)
}

// walletKeyOf returns the one aggregate from which every turn's key is derived, so
// that change can be proved. A wallet that aggregates anew for each address has none.
func walletKeyOf(turns []turn) *payload.Key {
	if len(turns) == 0 || slices.ContainsFunc(turns, func(t turn) bool { return !t.Derived || t.Aggregate != turns[0].Aggregate }) {
		return nil
	}
	return &payload.Key{Algorithm: payload.BIP340, PublicKey: turns[0].Aggregate[:], ChainCode: derive.MuSig2ChainCode()}
}

func (r *reading) coversTurns() bool {
	return !slices.ContainsFunc(r.turns, func(t turn) bool {
		return !slices.ContainsFunc(r.spend.Sighashes(), func(s btc.Sighash) bool { return s.Input == t.Input })
	})
}

func (c *cosigner) child(tweak [32]byte) (*musig2.SecretKey, error) {
	g, parent := k256.Group{}, c.secret.Bytes()
	defer clear(parent[:])
	child := g.ReduceScalar(parent[:]).Add(g.ReduceScalar(tweak[:])).Bytes()
	defer clear(child)
	return musig2.NewSecretKey(child)
}
