package service

import (
	"bytes"
	"encoding/base64"
	"strings"

	"github.com/btcsuite/btcd/txscript/v2"
	"github.com/btcsuite/btcd/wire/v2"
	xssh "golang.org/x/crypto/ssh"

	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/payload/bitcoin/walletfile"
	"github.com/tutti/tutti/payload/solana"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/share/derive"
)

func (g *group) wallet() *descriptor.Descriptor {
	key, _, err := g.members[1].PayloadKey("coins")
	g.Check(err)
	wallet, err := descriptor.Default(key, "regtest")
	g.Check(err)
	return wallet
}

func testBitcoin(g *group) {
	const coin = 100_000
	wallet, funding := g.wallet(), wire.NewMsgTx(2)
	own, err := wallet.Derive(0, 3)
	g.Check(err)
	funding.AddTxIn(&wire.TxIn{})
	funding.AddTxOut(wire.NewTxOut(coin, own.Script))
	var raw bytes.Buffer
	g.Check(funding.Serialize(&raw))
	coins, err := bitcoin.FindCoins(wallet, "regtest", raw.Bytes())
	g.Check(err)
	ask := func(caller, id string, amount int64, given string) (api.Answer, error) {
		packet, err := bitcoin.Create(bitcoin.Draft{
			Descriptor: wallet, Network: "regtest", Coins: coins, FeeRate: 1000,
			Payments: []bitcoin.Payment{{Address: "bcrt1qw508d6qejxtdg4y5r3zarvary0c5xw7kygt080", Amount: amount}},
		})
		g.Check(err)
		params := map[string]string{"network": "regtest"}
		if given != "" {
			params["descriptor"] = given
		}
		return g.client(caller).Sign(g.Context(), api.Request{ID: id, Key: "coins", Chain: "bitcoin:regtest", Payload: base64.StdEncoding.EncodeToString(packet), Params: params})
	}
	wantSpent := func(answer api.Answer, err error) {
		g.Helper()
		g.Check(err)
		tx, spent := new(wire.MsgTx), txscript.NewCannedPrevOutputFetcher(own.Script, coin)
		g.Check(tx.Deserialize(bytes.NewReader(unhex(answer.Fields["transaction"]))))
		engine, err := txscript.NewEngine(own.Script, tx, 0, txscript.StandardVerifyFlags, nil, txscript.NewTxSigHashes(tx, spent), coin, spent)
		g.Check(err)
		g.Check(engine.Execute())
	}
	wantDenied := func(text string, _ api.Answer, err error) {
		g.Helper()
		if codeOf(err) != api.CodeDenied || !strings.Contains(err.Error(), text) {
			g.Errorf("got %v, want a denial with %q", err, text)
		}
	}

	wantSpent(ask("backend", "change is not counted", 20_000, ""))
	answer, err := ask("backend", "too much", 20_001, "")
	wantDenied("above its max", answer, err)
	answer, err = ask("backend", "an unlisted wallet", 20_000, wallet.String())
	wantDenied(wallet.ID()+" is not among its wallets", answer, err)
	wantSpent(ask("treasury", "a listed wallet", 20_000, wallet.String()))
	exported, err := walletfile.Export(wallet, walletfile.BitcoinCore, "regtest")
	g.Check(err)
	answer, err = ask("backend", "an unlisted wallet's file", 20_000, exported)
	wantDenied(wallet.ID()+" is not among its wallets", answer, err)
	wantSpent(ask("treasury", "a listed wallet's file", 20_000, exported))
}

func testEd25519Addresses(g *group) {
	for name, holds := range map[string]func(address string, key []byte) bool{
		"coins-sol": func(address string, key []byte) bool {
			want, err := solana.Address(key)
			return err == nil && address == want
		},
		"coins-ssh": func(address string, key []byte) bool {
			parsed, _, _, _, err := xssh.ParseAuthorizedKey([]byte(address))
			return err == nil && parsed.Type() == xssh.KeyAlgoED25519 && bytes.HasSuffix(parsed.Marshal(), key)
		},
	} {
		got, err := g.client("backend").Addresses(g.Context(), api.AddressRange{Key: name, Prefix: "4", First: 6, Count: 2})
		g.Check(err)
		child, err := g.members[1].Child(name, derive.Path{4, 7})
		g.Check(err)
		if len(got) != 2 || got[1].Path != "4/7" || !holds(got[1].Address, child) || holds(got[0].Address, child) {
			g.Errorf("%s: %v", name, got)
		}
	}
}
