package ethereum

import (
	"fmt"
	"math"
	"math/big"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum/internal/report"
	"github.com/tutti/tutti/signature/ecdsa"
)

const (
	authorizationMagic = 0x05
	// maxAuthorizations keeps a list short enough to read, since each entry is shown.
	maxAuthorizations = 64
)

// An authorization makes the account that signs it run the code at delegate (EIP-7702).
type authorization struct {
	// chainID is zero for every chain.
	chainID, nonce *big.Int
	// delegate is zero to revoke.
	delegate address
}

// A signedAuthorization is an entry of a transaction's list. Its signature may be
// anyone's, or invalid: the chain then skips the entry, and runs the rest.
type signedAuthorization struct {
	authorization
	entrySignature
}

type entrySignature struct {
	rs      ecdsa.Signature
	yParity byte
}

func (e entrySignature) numbers() (yParity, r, s *big.Int) {
	return big.NewInt(int64(e.yParity)), new(big.Int).SetBytes(e.rs[:32]), new(big.Int).SetBytes(e.rs[32:])
}

func newEntrySignature(yParity byte, r, s *big.Int) entrySignature {
	e := entrySignature{yParity: yParity}
	r.FillBytes(e.rs[:32])
	s.FillBytes(e.rs[32:])
	return e
}

func (a *authorization) encode(trailer ...[]byte) []byte {
	return rlpList(append([][]byte{rlpInteger(a.chainID), rlpString(a.delegate[:]), rlpInteger(a.nonce)}, trailer...)...)
}

func (a *authorization) preimage() []byte { return append([]byte{authorizationMagic}, a.encode()...) }

// finish writes JSON-RPC's entry, and adds the one field from which ethers reads a signature.
func (a *authorization) finish(signature payload.Signature) payload.Output {
	yParity, r, s := entrySignature{ecdsa.Signature(signature.Bytes), signature.RecoveryID}.numbers()
	output := bareSignature(signature)
	f := output.Fields
	f["address"] = a.delegate.String()
	for name, value := range map[string]*big.Int{"chainId": a.chainID, "nonce": a.nonce, "yParity": yParity, "r": r, "s": s} {
		f[name] = "0x" + value.Text(16)
	}
	output.Text = fmt.Sprintf(`{"chainId":%q,"address":%q,"nonce":%q,"yParity":%q,"r":%q,"s":%q,"signature":%q}`,
		f["chainId"], f["address"], f["nonce"], f["yParity"], f["r"], f["s"], f["signature"])
	return output
}

func (a *authorization) describe(viewer report.Viewer) payload.Summary {
	title := "an Ethereum account's delegation (EIP-7702)"
	if a.delegate.IsZero() {
		title = "the revocation of an Ethereum account's delegation (EIP-7702)"
	}
	s := report.New(title, a.chainID, viewer)
	a.describeFor(s, ownAccount(s.Signer), "")
	s.Line("nonce", "%s, which must be the account's when this is used; if the account itself sends it, that is its transaction's nonce plus one", a.nonce)
	if a.hasLastNonce() {
		s.Warn("every chain SKIPS this authorization, since no account can use the nonce 2^64-1")
	}
	return s.Summary
}

func (a *authorization) hasLastNonce() bool { return a.nonce.Uint64() == math.MaxUint64 }

func ownAccount(signer *address) string {
	if signer == nil {
		return "the signing account"
	}
	return "the signing account " + signer.String()
}

// describeFor takes the account in words, and as an effect's owner.
func (a *authorization) describeFor(s *report.Report, account, owner string) {
	where := "on chain " + a.chainID.String()
	if a.chainID.Sign() == 0 {
		where = "on EVERY chain"
	}
	if a.delegate.IsZero() {
		s.Line("revokes", "any delegation of %s %s, at its nonce %s", account, where, a.nonce)
		s.Effects = append(s.Effects, payload.Effect{Action: payload.Revocation, Owner: owner})
		return
	}
	// In a list, the chain need not be the transaction's, and the address may hold other code there.
	code := report.New("", a.chainID, s.Viewer).Name(a.delegate)
	s.Line("delegates", "%s to the code at %s %s, at its nonce %s", account, code, where, a.nonce)
	s.Effects = append(s.Effects, payload.Effect{Action: payload.Delegation, To: a.delegate.String(), Owner: owner})
	s.Require(AllowDelegation, "this is a DELEGATION: until it is revoked, the code at %s controls %s, and can move all that it holds with no further signature", a.delegate, account)
	if a.chainID.Sign() == 0 {
		s.Require(AllowNoChainID, "the delegation has the chain id 0, so anyone can use it on every chain where the account has that nonce, and %s may hold other code there", a.delegate)
	}
}

// authority is nil if the signature is nobody's. It accepts a high s, which anyone can make low.
func (e *signedAuthorization) authority() *address {
	if e.yParity > 1 {
		return nil
	}
	publicKey, err := ecdsa.Recover(curve.Secp256k1, eth.Keccak(e.preimage()), e.rs, e.yParity)
	if err != nil {
		return nil
	}
	account, err := addressOf(publicKey)
	if err != nil {
		return nil
	}
	return &account
}

// flaw says why the chain skips the entry whatever its state, or is empty.
func (e *signedAuthorization) flaw(chainID *big.Int, authority *address) string {
	switch {
	case authority == nil:
		return "its signature is invalid"
	case !ecdsa.IsLowS(curve.Secp256k1, e.rs):
		return "its signature has a high s"
	case e.hasLastNonce():
		return "no account can use the nonce 2^64-1"
	case e.chainID.Sign() != 0 && e.chainID.Cmp(chainID) != 0:
		return fmt.Sprintf("it is for chain %s, where anyone who sees it can use it", e.chainID)
	}
	return ""
}

// describeAuthorizations gives an entry that is skipped its full effect, since sending it makes it public.
func (t *transaction) describeAuthorizations(s *report.Report, signer *address) {
	// The transaction, and then each of the sender's entries that holds, raises the sender's nonce.
	one := big.NewInt(1)
	ownNonce := new(big.Int).Add(t.nonce, one)
	for i, entry := range t.authorizations {
		authority := entry.authority()
		flaw := entry.flaw(t.chainID, authority)
		switch {
		case authority == nil:
			entry.describeFor(s, "an unknown account", "")
		case signer == nil || *authority != *signer:
			entry.describeFor(s, "the account "+authority.String(), authority.String())
		default:
			entry.describeFor(s, ownAccount(signer), "")
			if flaw == "" && entry.nonce.Cmp(ownNonce) != 0 {
				flaw = fmt.Sprintf("it has the nonce %s, and the sending account's is %s by then", entry.nonce, ownNonce)
			} else if flaw == "" {
				ownNonce.Add(ownNonce, one)
			}
		}
		if flaw != "" {
			s.Warn("the chain SKIPS authorization %d of %d in this transaction: %s", i+1, len(t.authorizations), flaw)
		}
	}
}

// onlyAuthorizes holds for the empty call that tools write because such a transaction must have a recipient.
func (t *transaction) onlyAuthorizes(signer *address) bool {
	return t.kind == setCode && len(t.data) == 0 && t.value.Sign() == 0 && (t.to.IsZero() || signer != nil && *t.to == *signer)
}
