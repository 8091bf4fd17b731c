// Package bitcoin_test has groups spend through the command line on a btcd regtest node.
package bitcoin_test

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/btcsuite/btcd/address/v2"
	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/chaincfg/v2"
	"github.com/btcsuite/btcd/txscript/v2"
	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/internal/testkit/clitest"
)

var (
	regtest = &chaincfg.RegressionNetParams
	// With -n, go builds the tool into its cache and prints where.
	btcdPath = sync.OnceValues(exec.Command("go", "tool", "-n", "btcd").Output)
)

const coin = 100_000_000

// An outsider has one wpkh() address, and signs with btcd's code alone.
type outsider struct {
	key     *btcec.PrivateKey
	address string
	script  []byte
}

func newOutsider(s *clitest.Stage) outsider {
	key, err := btcec.NewPrivateKey()
	s.Check(err)
	a, err := address.NewAddressWitnessPubKeyHash(address.Hash160(key.PubKey().SerializeCompressed()), regtest)
	s.Check(err)
	return outsider{key, a.EncodeAddress(), scriptOf(s, a.EncodeAddress())}
}

func (o outsider) witness(s *clitest.Stage, tx *wire.MsgTx, index int, amount int64) wire.TxWitness {
	hashes := txscript.NewTxSigHashes(tx, txscript.NewCannedPrevOutputFetcher(o.script, amount))
	witness, err := txscript.WitnessSignature(tx, hashes, index, amount, o.script, txscript.SigHashAll, o.key, true)
	s.Check(err)
	return witness
}

func scriptOf(s *clitest.Stage, text string) []byte {
	a, err := address.DecodeAddress(text, regtest)
	s.Check(err)
	script, err := txscript.PayToAddrScript(a)
	s.Check(err)
	return script
}

// A node is a stage with a chain of its own, which relays only standard transactions.
type node struct {
	*clitest.Stage
	url   string
	miner outsider
	// mature lists blocks whose reward is still to be spent.
	mature []string
}

func startNode(t *testing.T) *node {
	n := &node{Stage: clitest.New(t)}
	n.miner = newOutsider(n.Stage)
	path, err := btcdPath()
	n.Check(err)
	dir := t.TempDir()
	cmd := exec.CommandContext(t.Context(), strings.TrimSpace(string(path)), "--regtest", "--rejectnonstd", "--txindex",
		"--nolisten", "--nodnsseed", "--noonion", "--nocfilters", "--notls", "--rpclisten=127.0.0.1:0",
		"--rpcuser=test", "--rpcpass=test", "--miningaddr="+n.miner.address, "--datadir="+dir, "--logdir="+dir, "--utxocachemaxsize=1")
	cmd.Env, cmd.Stderr = []string{"HOME=" + dir}, os.Stderr
	log, err := cmd.StdoutPipe()
	n.Check(err)
	n.Check(cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	for lines := bufio.NewScanner(log); n.url == "" && lines.Scan(); {
		if _, host, ok := strings.Cut(lines.Text(), "RPC server listening on "); ok {
			n.url = "http://test:test@" + host
		}
	}
	if n.url == "" {
		t.Fatal("btcd did not start")
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	n.mature = n.mine(int(regtest.CoinbaseMaturity) + 5)[:5]
	return n
}

func (n *node) call(result any, method string, params ...any) error {
	body, err := json.Marshal(map[string]any{"jsonrpc": "1.0", "id": 1, "method": method, "params": params})
	n.Check(err)
	client := http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableKeepAlives: true}} // no proxy
	response, err := client.Post(n.url, "application/json", bytes.NewReader(body))
	n.Check(err)
	defer func() { _ = response.Body.Close() }()
	var reply struct {
		Result json.RawMessage
		Error  *struct{ Message string }
	}
	n.Check(json.NewDecoder(response.Body).Decode(&reply))
	if reply.Error != nil {
		return errors.New(reply.Error.Message)
	}
	return json.Unmarshal(reply.Result, result)
}

func (n *node) mine(blocks int) (hashes []string) {
	n.Check(n.call(&hashes, "generate", blocks))
	return hashes
}

func (n *node) broadcast(raw string) (id string, err error) {
	err = n.call(&id, "sendrawtransaction", strings.TrimSpace(raw))
	return id, err
}

// confirm mines a transaction, and returns it as the chain has it.
func (n *node) confirm(raw string) *wire.MsgTx {
	n.Helper()
	id, err := n.broadcast(raw)
	n.Check(err)
	n.mine(1)
	var found struct {
		Hex           string
		Confirmations int
	}
	n.Check(n.call(&found, "getrawtransaction", id, 1))
	if found.Confirmations != 1 {
		n.Fatalf("%s has %d confirmations", id, found.Confirmations)
	}
	return n.parse(found.Hex)
}

func (n *node) parse(raw string) *wire.MsgTx {
	tx := new(wire.MsgTx)
	n.Check(tx.Deserialize(hex.NewDecoder(strings.NewReader(raw))))
	return tx
}

// fund pays one coin to each address in turn, and saves the transaction as deposit.hex.
func (n *node) fund(addresses ...string) *wire.MsgTx {
	var block struct{ RawTx []struct{ Hex string } }
	n.Check(n.call(&block, "getblock", n.mature[0], 2))
	n.mature = n.mature[1:]
	reward, tx := n.parse(block.RawTx[0].Hex), wire.NewMsgTx(2)
	tx.AddTxIn(wire.NewTxIn(&wire.OutPoint{Hash: reward.TxHash()}, nil, nil))
	for _, a := range addresses {
		tx.AddTxOut(wire.NewTxOut(coin, scriptOf(n.Stage, a)))
	}
	tx.AddTxOut(wire.NewTxOut(reward.TxOut[0].Value-int64(len(addresses))*coin-5000, n.miner.script))
	tx.TxIn[0].Witness = n.miner.witness(n.Stage, tx, 0, reward.TxOut[0].Value)
	raw := hex.EncodeToString(psbt.EncodeTransaction(tx))
	n.write("deposit.hex", raw)
	return n.confirm(raw)
}

func (n *node) write(name, content string) {
	n.Check(os.WriteFile(filepath.Join(n.Dir, name), []byte(content), 0o600))
}

func (n *node) read(name string) string {
	content, err := os.ReadFile(filepath.Join(n.Dir, name))
	n.Check(err)
	return string(content)
}

func (n *node) wantOutput(tx *wire.MsgTx, index int, to string, amount int64) {
	n.Helper()
	if out := tx.TxOut[index]; out.Value != amount || !bytes.Equal(out.PkScript, scriptOf(n.Stage, to)) {
		n.Errorf("output %d pays %d to %x, want %d to %s", index, out.Value, out.PkScript, amount, to)
	}
}
