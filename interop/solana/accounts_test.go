package solana_test

import (
	"crypto/sha256"
	"slices"
	"testing"

	"github.com/gagliardetto/solana-go"

	ours "github.com/tutti/tutti/payload/solana"
)

func TestTokenAccountsAreThoseOfSolanaGo(t *testing.T) {
	for i := range byte(200) {
		wallet, mint := solana.PublicKey(sha256.Sum256([]byte{i, 0})), solana.PublicKey(sha256.Sum256([]byte{i, 1}))
		var want []string
		for _, program := range []solana.PublicKey{solana.TokenProgramID, solana.Token2022ProgramID} {
			account, _, err := solana.FindAssociatedTokenAddressWithProgram(wallet, mint, program)
			if err != nil {
				t.Fatal(err)
			}
			want = append(want, account.String())
		}
		if got := ours.TokenAccounts(wallet.String(), mint.String()); !slices.Equal(got, want) {
			t.Errorf("%s and %s: got %s, want %s", wallet, mint, got, want)
		}
	}
}
