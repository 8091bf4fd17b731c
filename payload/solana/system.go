package solana

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/btcsuite/btcd/address/v2/base58"

	"github.com/tutti/tutti/payload"
)

// The system program's tags have four bytes.
var (
	createTag           = []byte{0, 0, 0, 0}
	transferTag         = []byte{2, 0, 0, 0}
	createWithSeedTag   = []byte{3, 0, 0, 0}
	advanceNonceTag     = []byte{4, 0, 0, 0}
	withdrawNonceTag    = []byte{5, 0, 0, 0}
	initializeNonceTag  = []byte{6, 0, 0, 0}
	transferWithSeedTag = []byte{11, 0, 0, 0}
)

const (
	systemTagSize = 4
	amountSize    = 8
	// creationSize is that of the lamports, the space and the program of a new account.
	creationSize = 2*amountSize + addressSize
)

// systemStep reads the instructions that move a stated amount. All but a plain transfer are
// opaque too: what a new account is for, or whose a derived one is, cannot be told.
func (w wording) systemStep(in instruction) (s step) {
	if len(in.data) < systemTagSize+amountSize || len(in.accounts) < 2 {
		return step{}
	}
	switch tag, rest := in.data[:systemTagSize], in.data[systemTagSize:]; {
	case bytes.Equal(tag, transferTag) && len(rest) == amountSize:
		return w.sendLamports(rest, in.accounts[0], in.accounts[1], in.accounts[:1])
	case bytes.Equal(tag, createTag) && len(rest) == creationSize:
		s = w.createAccount(in, rest)
	case bytes.Equal(tag, createWithSeedTag) && len(rest) > addressSize && len(afterSeed(rest[addressSize:])) == creationSize:
		s = w.createAccount(in, afterSeed(rest[addressSize:]))
	case bytes.Equal(tag, withdrawNonceTag) && len(rest) == amountSize:
		// The network takes any signer among the accounts for the authority.
		s = w.sendLamports(rest, in.accounts[0], in.accounts[1], in.accounts)
	case bytes.Equal(tag, transferWithSeedTag) && len(in.accounts) > 2 && len(afterSeed(rest[amountSize:])) == addressSize:
		s = w.sendLamports(rest, in.accounts[0], in.accounts[2], in.accounts[1:2])
	}
	s.opaque = true
	return s
}

// afterSeed skips a string with its length, and returns nil if there is none.
func afterSeed(data []byte) []byte {
	const lengthSize = 8
	if len(data) < lengthSize || binary.LittleEndian.Uint64(data) > uint64(len(data)-lengthSize) {
		return nil
	}
	return data[lengthSize+binary.LittleEndian.Uint64(data):]
}

func (w wording) sendLamports(amount []byte, from, to account, authorities []account) step {
	effect := &payload.Effect{Action: payload.Transfer, To: to.name, Amount: amountOf(amount)}
	return step{
		kind: "transfer", effect: effect, authorities: authorities,
		words: fmt.Sprintf("send %s to %s, from %s", sol(effect.Amount), w.who(to.name), w.who(from.name)),
	}
}

func (w wording) createAccount(in instruction, creation []byte) step {
	s := w.sendLamports(creation, in.accounts[0], in.accounts[1], in.accounts[:1])
	s.kind, s.assigned = "create-account", &in.accounts[1]
	s.words += ", and make it an account of the program " + base58.Encode(creation[creationSize-addressSize:])
	return s
}

// usesDurableNonce is as lenient as the network. A lasting transaction that
// passed for an expired one would be signed anew, and paid twice.
func (m *message) usesDurableNonce() bool {
	if len(m.instructions) == 0 {
		return false
	}
	first := m.instructions[0]
	return first.program == systemProgram && bytes.HasPrefix(first.data, advanceNonceTag) && len(first.accounts) > 0 && first.accounts[0].writable
}

// advanceNonce is for the first instruction alone. In another place it would cancel some other transaction.
func (d *description) advanceNonce(in instruction) step {
	// Libraries put the authority third, but the network takes any signer among the accounts.
	var authorities []string
	foreign := false
	for _, a := range in.accounts {
		if slices.Contains(names(d.tx.accounts[:d.tx.signers]), a.name) && !slices.Contains(authorities, a.name) {
			authorities, foreign = append(authorities, a.name), foreign || !d.isOwn(a)
		}
	}
	if len(in.data) != len(advanceNonceTag) || len(in.accounts) < 3 || len(authorities) == 0 {
		return unknownStep(in)
	}
	s := step{kind: "advance-nonce", words: fmt.Sprintf("use up the nonce in %s, whose authority is %s", in.accounts[0].name, strings.Join(authorities, " or "))}
	if foreign {
		s.warning = "uses a nonce that another signer may control: then this key cannot cancel the transaction, which can be held and sent at any later time"
	}
	return s
}
