package bip373

import (
	"bytes"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/btc"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/scheme/musig2"
	"github.com/tutti/tutti/share/derive"
)

// maxTurns is needed since children of one key can fill every seat of every session.
const maxTurns = 2048

// ErrOtherScheme refuses a group whose scheme BIP-373 has no fields for.
var ErrOtherScheme = errors.New("only MuSig2 signs through a PSBT's fields")

// A Cosigner is one MuSig2 participant: a group's member, or a key held alone.
type Cosigner struct {
	secret *musig2.SecretKey
	// A member has group, and signs for no other aggregate. A key held alone has chainCode.
	group     *payload.Key
	chainCode [32]byte
	// Wallets has the IDs of the descriptors that the home knows for this key.
	Wallets []string
}

// GenerateSecret returns a new key for [NewCosigner].
func GenerateSecret() (secret [32]byte, err error) {
	key, err := musig2.GenerateKey(rand.Reader)
	if err == nil {
		secret = key.Bytes()
	}
	return secret, err
}

// NewCosigner takes a key that is held alone.
func NewCosigner(secret *[32]byte, chainCode [32]byte) (*Cosigner, error) {
	key, err := musig2.NewSecretKey(secret[:])
	return &Cosigner{secret: key, chainCode: chainCode}, err
}

// NewGroupCosigner takes a member's own key within its group's.
func NewGroupCosigner(secret *musig2.SecretKey, group *payload.Key) *Cosigner {
	return &Cosigner{secret: secret, group: group}
}

// PayloadKey returns the participant's own public key.
func (c *Cosigner) PayloadKey() *payload.Key {
	public := c.secret.PublicKey()
	return &payload.Key{Algorithm: payload.BIP340, PublicKey: public[:], ChainCode: c.chainCode}
}

// A Reading is a PSBT as one participant has understood it.
type Reading struct {
	// spend gives the summary, whose warnings cover the input of every turn.
	spend Spend
	tx    *Transaction
	turns []turn
}

// Read finds what the participant is to sign in a PSBT.
func (c *Cosigner) Read(request payload.Request) (*Reading, error) {
	read := c.readAlone
	if c.group != nil {
		read = c.readAsMember
	}
	r, err := read(request)
	switch {
	case errors.Is(err, ErrBadPartial):
		return nil, fault.Refused.Errorf("%w; %w", err, ErrStartOver)
	case err != nil:
		return nil, fault.BadInput.Wrap(err)
	case len(r.turns) == 0:
		return nil, fault.BadInput.Errorf("nothing in the PSBT is for this key to sign: no unfinished input has it in %s, for a key that the coin uses", psbt.InMuSig2Participants)
	}
	return r, nil
}

// decode reads the PSBT for a key, which may be nil.
func (c *Cosigner) decode(request payload.Request, key *payload.Key) (Spend, error) {
	if key != nil {
		key.Wallets = c.Wallets
	}
	return Read(request, key)
}

// readAsMember takes a turn at just those signatures that the group would make by itself.
func (c *Cosigner) readAsMember(request payload.Request) (r *Reading, err error) {
	r = new(Reading)
	if r.spend, err = c.decode(request, c.group); err != nil {
		return nil, err
	}
	packet := r.spend.Packet()
	for _, signing := range r.spend.Sighashes() {
		packet.Inputs[signing.Input].SetAggregate(psbt.InMuSig2Participants, psbt.Aggregate{Key: c.group.PublicKey, Participants: c.group.Participants})
	}
	if r.tx, err = Open(packet); err != nil {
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

func (c *Cosigner) readAlone(request payload.Request) (r *Reading, err error) {
	r = new(Reading)
	packet, err := psbt.Parse(request.Data)
	if err != nil {
		return nil, err
	}
	if r.tx, err = Open(packet); err != nil {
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
	return r, r.spend.SignJointly(slices.Compact(inputs), c.Wallets)
}

// hasScripts reports whether a turn's coin may have spenders other than its aggregate.
func (r *Reading) hasScripts(t turn) bool {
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

func (r *Reading) coversTurns() bool {
	return !slices.ContainsFunc(r.turns, func(t turn) bool {
		return !slices.ContainsFunc(r.spend.Sighashes(), func(s btc.Sighash) bool { return s.Input == t.Input })
	})
}

func (c *Cosigner) child(tweak [32]byte) (*musig2.SecretKey, error) {
	g, parent := k256.Group{}, c.secret.Bytes()
	defer clear(parent[:])
	child := g.ReduceScalar(parent[:]).Add(g.ReduceScalar(tweak[:])).Bytes()
	defer clear(child)
	return musig2.NewSecretKey(child)
}

// A Spend is what [bitcoin.Decode] returns, with the methods that are no promise to its users.
type Spend interface {
	payload.Payload
	Packet() *psbt.Packet
	Sighashes() []btc.Sighash
	SignJointly(inputs []int, wallets []string) error
}

// Read decodes a PSBT for a co-signer.
func Read(request payload.Request, key *payload.Key) (Spend, error) {
	decoded, err := bitcoin.Decode(request, key)
	if err != nil {
		return nil, err
	}
	return decoded.(Spend), nil
}
