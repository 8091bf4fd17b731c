package member

import (
	"crypto/sha256"
	"fmt"

	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/ethereum"
	"github.com/tutti/tutti/payload/solana"
	"github.com/tutti/tutti/payload/ssh"
	"github.com/tutti/tutti/share/derive"
)

const (
	// MaxPayloadSize is the most that a group signs at once, since every signer
	// gets the whole payload.
	MaxPayloadSize = 64 << 20
	// MaxSignatures is the most that one payload may need, as a transaction does for its inputs.
	MaxSignatures = 2048

	maxParamsSize = 256 << 10
)

// A Payload is the thing to be signed, whole. [Message] and [Digest] make the
// simplest. For the others, see the subpackages of [payload].
type Payload struct {
	// Kind must be the key's purpose.
	Kind Purpose
	Data []byte
	// Path leads to the child key that is to sign; empty for the key itself.
	Path derive.Path
	// Prehashed marks Data as the digest of a message that the signers do not see.
	Prehashed bool
	// Params holds what the kind needs beside the data, such as a network.
	Params map[string]string
}

// Message returns the payload for signing these bytes: as they are with a
// Schnorr scheme, and their SHA-256 with ECDSA.
func Message(data []byte) Payload { return Payload{Kind: PurposeMessage, Data: data} }

// Digest returns the payload for an ECDSA signature on a bare digest. It could
// stand for anything, so only a key for messages signs it.
func Digest(digest [32]byte) Payload {
	return Payload{Kind: PurposeMessage, Data: digest[:], Prehashed: true}
}

// An OverrideError says that a payload has a warning that [Options.Allow] does
// not name. A request that it stops stays open.
type OverrideError payload.Warning

func (e *OverrideError) Error() string {
	return fmt.Sprintf("nothing was signed, because this needs the override %q: %s", e.Override, e.Text)
}

type payloadBody struct {
	Kind      Purpose           `cbor:"1,keyasint"`
	Data      []byte            `cbor:"2,keyasint"`
	Path      derive.Path       `cbor:"3,keyasint,omitempty"`
	Prehashed bool              `cbor:"4,keyasint,omitempty"`
	Params    map[string]string `cbor:"5,keyasint,omitempty"`
}

func (p payloadBody) digest() [32]byte { return sha256.Sum256(wire.Marshal(p)) }

func (p payloadBody) checkSize() error {
	if len(p.Data) > MaxPayloadSize {
		return failf(BadInput, "a payload may have at most %d MiB", MaxPayloadSize>>20)
	}
	if encoded := wire.Marshal(p.Params); len(encoded) > maxParamsSize || wire.Unmarshal(encoded, new(map[string]string)) != nil {
		return failf(BadInput, "a payload's parameters must be UTF-8, and have at most %d KiB", maxParamsSize>>10)
	}
	return nil
}

func (p payloadBody) decode(key *payload.Key) (payload.Payload, error) {
	decode := map[Purpose]payload.Decoder{
		PurposeBitcoin: bitcoin.Decode, PurposeEthereum: ethereum.Decode, PurposeSolana: solana.Decode, PurposeSSH: ssh.Decode,
	}[p.Kind]
	if decode == nil || p.Prehashed {
		return nil, failf(BadInput, "a payload of the kind %.64q has nothing to decode", p.Kind)
	}
	decoded, err := decode(payload.Request{Data: p.Data, Params: p.Params, Path: p.Path}, key)
	if err != nil {
		return nil, &Error{Class: BadInput, Err: err}
	}
	return decoded, nil
}

// checkMessage refuses what a plain message cannot have.
func (s scheme) checkMessage(p payloadBody) error {
	switch {
	case p.Kind == PurposeMessage && len(p.Params) > 0:
		return failf(BadInput, "a message has no parameters")
	case p.Prehashed && !s.isECDSA():
		return failf(BadInput, "only ECDSA signs a digest; %s signs the message itself", s.name)
	case p.Prehashed && len(p.Data) != sha256.Size:
		return failf(BadInput, "a digest has %d bytes, not %d", sha256.Size, len(p.Data))
	}
	return nil
}

func (k *keyRecord) checkPurpose(p payloadBody) error {
	if purpose := k.Roster.Offer.Purpose; p.Kind != purpose {
		return failf(Refused, "the key's purpose is %s, so it signs no payload of the kind %.64q", purpose, p.Kind)
	}
	return p.checkSize()
}

// admit is each signer's own decision that the key can sign such a payload.
func (m *Member) admit(k *keyRecord, p payloadBody) (*work, error) {
	if err := k.checkPurpose(p); err != nil {
		return nil, err
	}
	h, err := k.open()
	if err != nil {
		return nil, err
	}
	if _, given := p.Params[bitcoin.ParamDescriptor]; given {
		return h.plan(p, m.knownWallets(k.Name)...)
	}
	return h.plan(p)
}

// Inspect describes a payload that is no plain message. key comes from
// [Member.PayloadKey]; with nil, nothing is known to be one's own.
func Inspect(p Payload, key *payload.Key) (payload.Summary, error) {
	err := payloadBody(p).checkSize()
	var decoded payload.Payload
	if err == nil {
		decoded, err = payloadBody(p).decode(key)
	}
	if err != nil {
		return payload.Summary{}, err
	}
	return decoded.Describe(), nil
}

// PayloadKey returns the named key as the subpackages of [payload] take it, with the wallets
// that this home knows now. Only a key with a purpose other than messages has that form, and so an address.
func (m *Member) PayloadKey(name string) (*payload.Key, Purpose, error) {
	k, h, err := m.held(name)
	if err != nil {
		return nil, "", classify(err)
	}
	if k.Roster.Offer.Purpose == PurposeMessage {
		return nil, "", failf(Refused, "the purpose of %s is to sign messages, so it has no address and signs no transaction", k.Name)
	}
	key := h.payloadKey()
	if k.Roster.Offer.Purpose == PurposeBitcoin {
		key.Wallets = m.knownWallets(k.Name)
	}
	return key, k.Roster.Offer.Purpose, nil
}
