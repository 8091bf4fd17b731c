// These tests meet Tutti with solana-go.
package solana_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gagliardetto/solana-go"
	budget "github.com/gagliardetto/solana-go/programs/compute-budget"
	"github.com/gagliardetto/solana-go/programs/system"

	"github.com/tutti/tutti/internal/testkit/clitest"
	"github.com/tutti/tutti/member"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestThroughTheCommandLine(t *testing.T) {
	s := clitest.New(t)
	s.CreateKey(member.KeySpec{Name: "wallet", Scheme: "frost-ed25519", Purpose: member.PurposeSolana, Members: 3, Threshold: 2}, member.Options{})
	address := func(args ...string) solana.PublicKey {
		return solana.MustPublicKeyFromBase58(s.Run("carol", append([]string{"address", "wallet"}, args...)...).Field("address", "address"))
	}
	own, child, recipient, sponsor := address(), address("--path", "0/7"), solana.PublicKey{1}, solana.NewWallet()
	pay := func(from solana.PublicKey) solana.Instruction {
		return system.NewTransferInstruction(1_500_000_000, from, recipient).Build()
	}
	build := func(option solana.TransactionOption, instructions ...solana.Instruction) *solana.Transaction {
		return must(solana.NewTransaction(instructions, solana.Hash{9}, option))
	}
	save := func(content string) string {
		path := filepath.Join(t.TempDir(), "transaction")
		s.Check(os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	check := func(o clitest.Outcome, asked *solana.Transaction, signer int) {
		t.Helper()
		if o.Code != 0 {
			t.Fatal(o.Stderr)
		}
		got := must(solana.TransactionFromBase64(o.Field("signed", "output")))
		s.Check(got.Sanitize())
		s.Check(got.VerifySignatures())
		if got.Message.ToBase64() != asked.Message.ToBase64() || o.Field("signed", "signature") != got.Signatures[signer].String() ||
			o.Field("signed", "id") != got.Signatures[0].String() {
			t.Fatal(o.Events)
		}
	}
	pair := []string{"alice", "bob"}

	t.Log("a recent blockhash is flagged before anyone approves")
	tx := build(solana.TransactionPayer(own), pay(own))
	signed := s.Sign(pair, "wallet", "--solana", save(tx.Message.ToBase64()))
	check(signed, tx, 0)
	if before, _, _ := strings.Cut(signed.Stderr, "Sent request"); !strings.Contains(before, "WARNING: this transaction is short-lived") {
		t.Fatal(signed.Stderr)
	}

	t.Log("what is signed already, or for another key, is not signed")
	for file, want := range map[string]string{
		signed.Field("signed", "transaction"):                                 "nothing in the payload",
		build(solana.TransactionPayer(own), pay(own)).Message.ToBase64()[:40]: "truncated",
		build(solana.TransactionPayer(child), pay(child)).Message.ToBase64():  "not a required signer",
	} {
		if o := s.Start("alice", "sign", "wallet", "--solana", save(file))(); o.Code != 2 || !strings.Contains(o.Stderr, want) {
			t.Fatal(o)
		}
	}

	t.Log("a durable nonce waits for its approver")
	tx = build(solana.TransactionPayer(own), system.NewAdvanceNonceAccountInstruction(solana.PublicKey{2}, solana.SysVarRecentBlockHashesPubkey, own).Build(), pay(own))
	if o := s.Start("alice", "sign", "wallet", "--solana", save(string(must(tx.MarshalBinary()))), "--detach")(); o.Code != 4 || strings.Contains(o.Stderr, "short-lived") {
		t.Fatal(o)
	}
	if hold := os.Getenv("TUTTI_SOLANA_HOLD"); hold != "" {
		time.Sleep(must(time.ParseDuration(hold)))
	}
	approval := s.Start("carol", "approve", "wallet")
	check(s.Run("alice", "resume"), tx, 0)
	check(approval(), tx, 0)

	t.Log("v0 with a lookup table, a child key, and a sponsor who has signed")
	tx = must(solana.NewTransaction([]solana.Instruction{pay(child)}, solana.Hash{9}, solana.TransactionPayer(sponsor.PublicKey()),
		solana.TransactionAddressTables(map[solana.PublicKey]solana.PublicKeySlice{{3}: {{4}, recipient}})))
	tx.Signatures = []solana.Signature{must(sponsor.PrivateKey.Sign(must(tx.Message.MarshalBinary()))), {}}
	signed = s.Sign(pair, "wallet", "--solana", save(tx.MustToBase64()), "--path", "0/7")
	check(signed, tx, 1)
	if !strings.Contains(signed.Stderr, "send 1.5 SOL to lookup:"+solana.PublicKey{3}.String()+":1,") {
		t.Fatal(signed.Stderr)
	}

	t.Log("an off-chain message that lists no signers")
	const note = "\xffsolana offchain\x00\x00\x02\x00hi"
	signed = s.Sign(pair, "wallet", "--solana", save(note))
	if !must(solana.SignatureFromBase58(signed.Field("signed", "output"))).Verify(own, []byte(note)) {
		t.Fatal(signed.Events)
	}

	t.Log("each signer must allow an absurd fee")
	tx = build(solana.TransactionPayer(own), budget.NewSetComputeUnitPriceInstruction(1e10).Build(), pay(own))
	file := save(tx.Message.ToBase64())
	refused := func(o clitest.Outcome) {
		t.Helper()
		if o.Code != 1 || !strings.Contains(o.Stderr, "--allow high-fee") {
			t.Fatal(o)
		}
	}
	refused(s.Start("alice", "sign", "wallet", "--solana", file)())
	request := s.Start("alice", "sign", "wallet", "--solana", file, "--allow", "high-fee")
	refused(s.Start("bob", "approve", "wallet")())
	s.Run("bob", "approve", "wallet", "--allow", "high-fee")
	check(request(), tx, 0)
}
