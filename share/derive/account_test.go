package derive

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/btcsuite/btcd/btcutil/v2/hdkeychain"
	"github.com/btcsuite/btcd/chaincfg/v2"
)

func TestAccountsAgreeWithBtcd(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	for range 300 { // some of these meet a key that begins with a zero byte
		seed := make([]byte, 32)
		_, _ = source.Read(seed)
		master, err := hdkeychain.NewMaster(seed, &chaincfg.MainNetParams)
		if err != nil {
			t.Fatal(err)
		}
		want, account := master, Account{}
		for range random.IntN(6) {
			account = append(account, random.Uint32())
			if want, err = want.Derive(account[len(account)-1]); err != nil {
				t.Fatal(err)
			}
		}
		root, _ := master.ECPrivKey()
		child, _ := want.ECPrivKey()
		secret, chainCode, err := account.Secret(root.Serialize(), [32]byte(master.ChainCode()))
		if err != nil || !bytes.Equal(secret, child.Serialize()) || !bytes.Equal(chainCode[:], want.ChainCode()) {
			t.Fatalf("%v: %v", account, err)
		}
	}
}

func TestParseAccount(t *testing.T) {
	want := Account{84 + firstHardened, firstHardened, 2*firstHardened - 1, 7}
	for _, text := range []string{"m/84'/0'/2147483647'/7", "84h/0H/2147483647h/7", " M / 84’ /0’/2147483647’/7"} {
		if got, err := ParseAccount(text); err != nil || !slices.Equal(got, want) || got.Standard() != 84 {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"m/", "m/84''", "m/2147483648", "m/2147483648'", "m/-1", "m/84'/*"} {
		if got, err := ParseAccount(text); err == nil {
			t.Errorf("%s: %v", text, got)
		}
	}
}

func FuzzParseAccount(f *testing.F) {
	f.Add("m/84'/0h/7")
	f.Fuzz(func(t *testing.T, text string) {
		account, accountErr := ParseAccount(text)
		path, err := ParsePath(text)
		plain := accountErr == nil && Path(account).check() == nil
		if plain != (err == nil) || plain && !slices.Equal(Path(account), path) {
			t.Fatalf("%v, %v against %v, %v", account, accountErr, path, err)
		}
	})
}
