package draft

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum"
	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
	"github.com/tutti/tutti/signature/ecdsa"
)

const (
	// maxAuthorizations is as many as the signers take.
	maxAuthorizations = 64
	// delegationPrefix and an address are the code of an account that has delegated.
	delegationPrefix = "0xef0100"
)

// An Authorization is an entry of EIP-7702's list.
type Authorization struct {
	ChainID *jsonrpc.Quantity `json:"chainId,omitempty"`
	Address string            `json:"address"`
	Nonce   *jsonrpc.Quantity `json:"nonce,omitempty"`
	YParity *jsonrpc.Quantity `json:"yParity,omitempty"`
	V       *jsonrpc.Quantity `json:"v,omitempty"`
	R       *jsonrpc.Quantity `json:"r,omitempty"`
	S       *jsonrpc.Quantity `json:"s,omitempty"`
	// Signature repeats the last four, for ethers.
	Signature string `json:"signature,omitempty"`
}

// isSigned is false for zeros, which ethers sends for no signature.
func (a Authorization) isSigned() bool { return !a.R.IsZero() || !a.S.IsZero() }

// Terms is the payload that is signed.
func (a Authorization) Terms() []byte {
	terms, _ := json.Marshal(Authorization{ChainID: a.ChainID, Address: strings.ToLower(a.Address), Nonce: a.Nonce})
	return terms
}

// signerOr returns the address that has signed the entry, or that will. It is empty if the signature is nobody's.
func (a Authorization) signerOr(sender string) string {
	if !a.isSigned() {
		return sender
	}
	decoded, err := ethereum.Decode(payload.Request{Data: a.Terms(), Params: map[string]string{ethereum.ParamForm: ethereum.FormAuthorization}}, nil)
	if err != nil {
		return ""
	}
	var digest [32]byte
	for _, input := range decoded.Describe().Inputs { // it has one
		sighash, _ := hex.DecodeString(fmt.Sprint(input["sighash"]))
		copy(digest[:], sighash)
	}
	var rs ecdsa.Signature
	a.R.Int().FillBytes(rs[:32])
	a.S.Int().FillBytes(rs[32:])
	parity := byte(cmp.Or(a.YParity, a.V).Int().Uint64() % 27) // v is 27 or 28
	publicKey, err := ecdsa.Recover(curve.Secp256k1, digest, rs, parity)
	if err != nil || !ecdsa.IsLowS(curve.Secp256k1, rs) {
		return ""
	}
	address, _ := ethereum.Address(publicKey)
	return address
}

// isOwn holds for an entry that uses a nonce of the sender's on this chain.
func (t Transaction) isOwn(a Authorization) bool {
	return strings.EqualFold(a.signerOr(t.From), t.From) && (a.ChainID.IsZero() || a.ChainID.Int().Cmp(t.ChainID.Int()) == 0)
}

// Span is how many nonces the transaction uses: one, and another for each of the sender's own authorizations.
func (t Transaction) Span() uint64 {
	span := uint64(1)
	for _, entry := range t.Authorizations {
		if t.isOwn(entry) {
			span++
		}
	}
	return span
}

// Authorize has the sender sign the entries that lack a signature, with the nonces that follow the transaction's.
// It replaces their own nonces, and a chain id of 0, since that is what ethers writes for none.
func (t Transaction) Authorize(sign func(terms []byte) (entry string, err error)) (Transaction, error) {
	t.Authorizations = slices.Clone(t.Authorizations)
	nonce := t.Nonce.Int().Uint64()
	var unsigned []*Authorization
	for i, entry := range t.Authorizations {
		switch isOwn := t.isOwn(entry); {
		case !isOwn && !entry.isSigned():
			return t, jsonrpc.Errorf(jsonrpc.CodeParams, "authorizationList: entry %d has no signature, and is for another chain", i+1)
		case !isOwn:
			continue
		case !entry.isSigned():
			t.Authorizations[i] = Authorization{ChainID: t.ChainID, Address: entry.Address, Nonce: jsonrpc.Number(nonce + 1)}
			unsigned = append(unsigned, &t.Authorizations[i])
		case entry.Nonce.Int().Cmp(jsonrpc.Number(nonce+1).Int()) != 0:
			return t, jsonrpc.Errorf(jsonrpc.CodeServer, "the chain would skip the sender's own authorization %d, which is signed for the nonce %s and needs %d; "+
				"leave out its signature, or sign it again with the executor \"self\"", i+1, entry.Nonce.Int(), nonce+1)
		}
		nonce++
	}
	for _, entry := range unsigned {
		signed, err := sign(entry.Terms())
		if err == nil {
			err = json.Unmarshal([]byte(signed), entry)
		}
		if err != nil {
			return t, err
		}
	}
	return t, nil
}

// withStandIns gives the unsigned entries a signature that is not the sender's.
func (t Transaction) withStandIns() []Authorization {
	list, zero, one := slices.Clone(t.Authorizations), jsonrpc.Number(0), jsonrpc.Number(1)
	for i, entry := range list {
		if !entry.isSigned() {
			list[i] = Authorization{ChainID: cmp.Or(t.ChainID, zero), Address: entry.Address, Nonce: zero, YParity: zero, R: one, S: one}
		}
	}
	return list
}

// Rehearsal has the parameters with which a node runs the transaction as if its authorizations were signed, or is nil
// if they all are. A real signature is not sent for this, since the node could use it though the transaction is denied.
func (t Transaction) Rehearsal(block json.RawMessage) []json.RawMessage {
	var code string
	for _, entry := range t.Authorizations {
		if delegate, err := eth.ParseAddress(entry.Address); err == nil && !entry.isSigned() {
			if code = delegationPrefix + strings.ToLower(delegate.String()[2:]); delegate.IsZero() {
				code = "0x"
			}
		}
	}
	if code == "" {
		return nil
	}
	if block == nil {
		block = json.RawMessage(`"latest"`)
	}
	t.Authorizations = t.withStandIns()
	override, _ := json.Marshal(map[string]any{t.From: map[string]string{"code": code}})
	return []json.RawMessage{t.JSON(), block, override}
}
