// Package solana decodes, describes and finishes Solana transactions and off-chain
// messages for an Ed25519 key. Start with [Decode]; docs/reference/solana.md has the details.
//
// It reads nothing from the network, and never changes a message: one that has
// expired must be built and approved anew.
package solana

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/btcsuite/btcd/address/v2/base58"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/internal/params"
	"github.com/tutti/tutti/payload/solana/internal/wire"
)

// Address writes an Ed25519 public key as Solana does.
func Address(publicKey []byte) (string, error) {
	if len(publicKey) != wire.AddressSize {
		return "", fmt.Errorf("a Solana address has %d bytes, not %d", wire.AddressSize, len(publicKey))
	}
	return base58.Encode(publicKey), nil
}

// Decode is a [payload.Decoder] for a legacy, v0, v1 or off-chain message, with or without
// its signatures, in binary, base64, base58 or hex. It takes no parameters. The key
// must be a required signer, and has no job if its signature is there already.
//
// The output's text is the transaction in base64. Its fields are "transaction",
// the key's "signature" in base58, the "id" once the fee payer has signed, and
// "missing" if other signers are still to come. An off-chain message has an "envelope" in place
// of the transaction and its id. If it lists no signers, the text is the signature.
func Decode(request payload.Request, key *payload.Key) (payload.Payload, error) {
	if err := params.Check(request.Params); err != nil {
		return nil, err
	}
	signable, err := readSaved(request.Data)
	if err != nil {
		return nil, err
	}
	if err := signable.CheckSignatures(); err != nil {
		return nil, err
	}
	d := &decoded{signable: signable}
	if key != nil {
		if err := d.takeKey(key, request); err != nil {
			return nil, err
		}
	}
	if d.summary, err = describe(signable, d.address, nil); err != nil {
		return nil, err
	}
	return d, nil
}

type decoded struct {
	signable *wire.Signable
	address  string
	// slot is the key's place among the signers, or -1 if the message lists none.
	slot    int
	jobs    []payload.Job
	summary payload.Summary
}

func (d *decoded) takeKey(key *payload.Key, request payload.Request) error {
	if key.Algorithm != payload.Ed25519 {
		return fmt.Errorf("a Solana transaction needs an Ed25519 key, not one for %s", key.Algorithm)
	}
	child, err := key.Child(request.Path)
	if err != nil {
		return err
	}
	if d.address, err = Address(child); err != nil {
		return err
	}
	signers := wire.Names(d.signable.Signers)
	if d.slot = slices.Index(signers, d.address); d.slot < 0 && len(signers) > 0 {
		return fmt.Errorf("the key's address %s is not a required signer; the message needs %s", d.address, strings.Join(signers, ", "))
	}
	if d.slot < 0 || d.signable.Signatures[d.slot] == nil {
		d.jobs = []payload.Job{{Path: request.Path, Message: d.signable.Bytes}}
	}
	return nil
}

func (d *decoded) Describe() payload.Summary { return d.summary }
func (d *decoded) Jobs() []payload.Job       { return d.jobs }

// Explain also names the accounts and the tokens.
func (d *decoded) Explain(names payload.Names) payload.Summary {
	summary, _ := describe(d.signable, d.address, names) // Decode has described it before
	return summary
}

func (d *decoded) Finish(signatures []payload.Signature) (payload.Output, error) {
	if len(d.jobs) != 1 || len(signatures) != 1 || !ed25519.Verify(base58.Decode(d.address), d.signable.Bytes, signatures[0].Bytes) {
		return payload.Output{}, errors.New("the message takes one valid signature, in the key's empty slot")
	}
	fields := map[string]string{"signature": base58.Encode(signatures[0].Bytes)}
	if d.slot < 0 {
		return payload.Output{Text: fields["signature"], Fields: fields}, nil
	}
	slots := slices.Clone(d.signable.Signatures)
	slots[d.slot] = signatures[0].Bytes
	var missing []string
	for i, signature := range slots {
		if signature == nil {
			missing = append(missing, d.signable.Signers[i].Name)
		}
	}
	if missing != nil {
		fields["missing"] = strings.Join(missing, ",")
	}
	whole := base64.StdEncoding.EncodeToString(d.signable.Encode(slots))
	if d.signable.OffChain != nil {
		fields["envelope"] = whole
	} else if fields["transaction"] = whole; slots[wire.FeePayer] != nil {
		fields["id"] = base58.Encode(slots[wire.FeePayer])
	}
	return payload.Output{Text: whole, Fields: fields}, nil
}

// Purpose is that of the keys that sign these payloads.
const Purpose payload.Purpose = "solana"

func init() {
	payload.Register(payload.Kind{
		Purpose: Purpose, Algorithms: []payload.Algorithm{payload.Ed25519}, Decode: Decode, Address: payload.ChildAddress(Address),
	})
}
