// Package ethereum_test meets Tutti with go-ethereum, which its licence keeps out of the main module.
package ethereum_test

import (
	"encoding/json"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tutti/tutti/internal/testkit/clitest"
	"github.com/tutti/tutti/member"
)

const keyName = "account"

var (
	schemes = []string{"dkls23", "cggmp24", "lindell17"}
	payee   = common.HexToAddress("0x00000000000000000000000000000000c0ffee01")
)

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func toJSON(value any) []byte { return must(json.Marshal(value)) }

// found makes a key that needs all of its members.
func found(s *clitest.Stage, scheme string, members int) []*member.Member {
	return s.CreateKey(member.KeySpec{Name: keyName, Scheme: scheme, Purpose: member.PurposeEthereum, Members: members}, member.Options{})
}

func accountOf(publicKey []byte) common.Address {
	return crypto.PubkeyToAddress(*must(crypto.DecompressPubkey(publicKey)))
}

func parseSigned(t testing.TB, text string) *types.Transaction {
	t.Helper()
	tx := new(types.Transaction)
	if err := tx.UnmarshalBinary(hexutil.MustDecode(text)); err != nil {
		t.Fatal(err)
	}
	return tx
}

// recoverBare takes a signature whose v is 27 or 28.
func recoverBare(digest []byte, text string) common.Address {
	signature := hexutil.MustDecode(text)
	signature[64] -= 27
	return crypto.PubkeyToAddress(*must(crypto.SigToPub(digest, signature)))
}
