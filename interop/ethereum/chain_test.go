package ethereum_test

import (
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/accounts"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/ethclient/simulated"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/testkit/clitest"
)

type chain struct {
	*testing.T
	*simulated.Backend
}

func newChain(t *testing.T, funded common.Address) chain {
	backend := simulated.NewBackend(types.GenesisAlloc{funded: {Balance: big.NewInt(1e18)}})
	t.Cleanup(func() { _ = backend.Close() })
	return chain{t, backend}
}

func (c chain) id() *big.Int { return must(c.Client().ChainID(c.Context())) }

func (c chain) mine(signed string) *types.Receipt {
	c.Helper()
	tx := parseSigned(c, signed)
	if err := c.Client().SendTransaction(c.Context(), tx); err != nil {
		c.Fatal(err)
	}
	c.Commit()
	receipt, err := c.Client().TransactionReceipt(c.Context(), tx.Hash())
	if err != nil || receipt.Status != types.ReceiptStatusSuccessful {
		c.Fatalf("%+v, %v", receipt, err)
	}
	return receipt
}

func (c chain) wantPaid(wei int64) {
	c.Helper()
	if got := must(c.Client().BalanceAt(c.Context(), payee, nil)); got.Cmp(big.NewInt(wei)) != 0 {
		c.Fatalf("the payee has %s, want %d", got, wei)
	}
}

func TestChainMinesATransferByEachScheme(t *testing.T) {
	for i, scheme := range schemes {
		t.Run(scheme, func(t *testing.T) {
			sweep.Case(t, i, len(schemes))
			s := clitest.New(t)
			found(s, scheme, 2)
			from := s.Run("bob", "address", keyName, "--path", "0/7").Field("address", "address")
			c := newChain(t, common.HexToAddress(from))
			for nonce, transfer := range []object{
				{"gasPrice": 2e9},
				{"gasPrice": 2e9, "accessList": types.AccessList{{Address: payee, StorageKeys: []common.Hash{{1}}}}},
				{"maxFeePerGas": 2e9, "maxPriorityFeePerGas": 1e9},
			} {
				transfer["chainId"], transfer["nonce"], transfer["gas"] = c.id(), nonce, 300_000
				transfer["from"], transfer["to"], transfer["value"] = from, payee, 1000
				s.Check(os.WriteFile(filepath.Join(s.Dir, "transfer.json"), toJSON(transfer), 0o600))
				signed := s.Sign(clitest.Names[:2], keyName, "--ethereum", "transfer.json", "--path", "0/7")
				receipt := c.mine(signed.Field("signed", "transaction"))
				if int(receipt.Type) != nonce || receipt.TxHash.Hex() != signed.Field("signed", "hash") {
					t.Fatalf("%+v", receipt)
				}
			}
			c.wantPaid(3000)
		})
	}
}

func TestGuide(t *testing.T) {
	guide := clitest.New(t).Guide("docs/guides/ethereum-account.md")
	guide.Next()
	addresses := guide.Next()
	account := common.HexToAddress(addresses["alice"])
	if addresses["bob"] != account.Hex() {
		t.Fatal(addresses)
	}
	c := newChain(t, account)
	guide.Words = map[string]string{"CHAIN": c.id().String(), "ADDRESS": account.Hex(), "PAYEE": payee.Hex()}
	if shown := guide.Next()["alice"]; !strings.Contains(shown, "0.25 of the chain's coin") || !strings.Contains(shown, "at most 0.00063 ") {
		t.Fatal(shown)
	}
	signed := guide.Next()
	if signed["alice"] != signed["bob"] {
		t.Fatal(signed)
	}
	c.mine(signed["bob"])
	c.wantPaid(25e16)
	if recoverBare(accounts.TextHash([]byte("This account belongs to Example Ltd.")), guide.Next()["carol"]) != account {
		t.Fatal("the message is signed by another account")
	}
}
