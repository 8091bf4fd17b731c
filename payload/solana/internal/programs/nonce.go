package programs

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti/tutti/payload/solana/internal/wire"
)

var advanceNonceTag = []byte{4, 0, 0, 0}

// UsesDurableNonce is as lenient as the network. A lasting transaction that
// passed for an expired one would be signed anew, and paid twice.
func UsesDurableNonce(m *wire.Message) bool {
	if len(m.Instructions) == 0 {
		return false
	}
	first := m.Instructions[0]
	return first.Program == System && bytes.HasPrefix(first.Data, advanceNonceTag) && len(first.Accounts) > 0 && first.Accounts[0].Writable
}

// advanceNonce is for the first instruction alone. In another place it would cancel some other transaction.
func (r reading) advanceNonce(in wire.Instruction) Step {
	// Libraries put the authority third, but the network takes any signer among the accounts.
	var authorities []string
	foreign, signers := false, wire.Names(r.message.Accounts[:r.message.Signers])
	for _, a := range in.Accounts {
		if slices.Contains(signers, a.Name) && !slices.Contains(authorities, a.Name) {
			authorities, foreign = append(authorities, a.Name), foreign || !r.mayBeKey([]string{a.Name})
		}
	}
	if len(in.Data) != len(advanceNonceTag) || len(in.Accounts) < 3 || len(authorities) == 0 {
		return unknownStep(in)
	}
	s := Step{Kind: "advance-nonce", Words: fmt.Sprintf("use up the nonce in %s, whose authority is %s", in.Accounts[0].Name, strings.Join(authorities, " or "))}
	if foreign {
		s.warn("uses a nonce that another signer may control: then this key cannot cancel the transaction, which can be held and sent at any later time")
	}
	return s
}
