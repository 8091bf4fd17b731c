// Package solana decodes, describes and finishes Solana transactions for an
// Ed25519 key. Start with [Decode]; docs/reference/solana.md has the details.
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
)

// Address writes an Ed25519 public key as Solana does.
func Address(publicKey []byte) (string, error) {
	if len(publicKey) != addressSize {
		return "", fmt.Errorf("a Solana address has %d bytes, not %d", addressSize, len(publicKey))
	}
	return base58.Encode(publicKey), nil
}

// Decode is a [payload.Decoder] for a legacy or v0 message, or a whole
// transaction, in binary, base64, base58 or hex. It takes no parameters. The key
// must be a required signer, and has no job if its signature is there already.
//
// The output's text is the transaction in base64. Its fields are "transaction",
// the key's "signature" in base58, the "id" once the fee payer has signed, and
// "missing" if other signers are still to come.
func Decode(request payload.Request, key *payload.Key) (payload.Payload, error) {
	if err := params.Check(request.Params); err != nil {
		return nil, err
	}
	tx, err := readSaved(request.Data)
	if err != nil {
		return nil, err
	}
	if err := tx.checkSignatures(); err != nil {
		return nil, err
	}
	d := &decoded{transaction: tx, slot: noSlot}
	if key != nil {
		if d.slot, err = tx.slotOf(key, request); err != nil {
			return nil, err
		}
		if tx.signatures[d.slot] == nil {
			d.jobs = []payload.Job{{Path: request.Path, Message: tx.encoded}}
		}
	}
	if d.summary, err = describe(tx, d.slot, wording{}); err != nil {
		return nil, err
	}
	return d, nil
}

// noSlot stands for the key's place among the signers when there is no key.
const noSlot = -1

func (m *message) slotOf(key *payload.Key, request payload.Request) (int, error) {
	if key.Algorithm != payload.Ed25519 {
		return 0, fmt.Errorf("a Solana transaction needs an Ed25519 key, not one for %s", key.Algorithm)
	}
	child, err := key.Child(request.Path)
	if err != nil {
		return 0, err
	}
	own, signers := base58.Encode(child), names(m.accounts[:m.signers])
	if slot := slices.Index(signers, own); slot >= 0 {
		return slot, nil
	}
	return 0, fmt.Errorf("the key's address %s is not a required signer; the message needs %s", own, strings.Join(signers, ", "))
}

type decoded struct {
	*transaction
	slot    int
	jobs    []payload.Job
	summary payload.Summary
}

func (d *decoded) Describe() payload.Summary { return d.summary }
func (d *decoded) Jobs() []payload.Job       { return d.jobs }

// Explain also names the accounts and the tokens.
func (d *decoded) Explain(names payload.Names) payload.Summary {
	summary, _ := describe(d.transaction, d.slot, wording{names}) // Decode has described it before
	return summary
}

func (d *decoded) Finish(signatures []payload.Signature) (payload.Output, error) {
	if len(d.jobs) != 1 || len(signatures) != 1 || !ed25519.Verify(d.accounts[d.slot].key, d.encoded, signatures[0].Bytes) {
		return payload.Output{}, errors.New("the transaction takes one valid signature, in the key's empty slot")
	}
	slots := slices.Clone(d.signatures)
	slots[d.slot] = signatures[0].Bytes
	fields := map[string]string{"signature": base58.Encode(slots[d.slot])}
	if slots[feePayer] != nil {
		fields["id"] = base58.Encode(slots[feePayer])
	}
	var missing []string
	whole := []byte{byte(len(slots))} // the size limit keeps the count within one byte
	for i, signature := range slots {
		if signature == nil {
			signature, missing = emptySlot[:], append(missing, d.accounts[i].name)
		}
		whole = append(whole, signature...)
	}
	if missing != nil {
		fields["missing"] = strings.Join(missing, ",")
	}
	fields["transaction"] = base64.StdEncoding.EncodeToString(append(whole, d.encoded...))
	return payload.Output{Text: fields["transaction"], Fields: fields}, nil
}

// Purpose is that of the keys that sign these payloads.
const Purpose payload.Purpose = "solana"

func init() {
	payload.Register(payload.Kind{
		Purpose: Purpose, Algorithms: []payload.Algorithm{payload.Ed25519}, Decode: Decode, Address: payload.ChildAddress(Address),
	})
}
