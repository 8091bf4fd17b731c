package bitcoin_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/testkit/clitest"
)

func (n *node) electrum(result any, args ...string) {
	n.Helper()
	cmd := n.Command(n.Context(), "alice", "electrum", append(args, "--regtest", "--offline", "--dir", filepath.Join(n.Dir, "electrum"))...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		n.Fatalf("electrum %s: %v\n%s%s", args[0], err, out, &stderr)
	}
	if text, ok := result.(*string); ok {
		*text = strings.TrimSpace(string(out))
	} else if result != nil {
		n.Check(json.Unmarshal(out, result))
	}
}

func TestElectrumWatchesAndTheGroupSigns(t *testing.T) {
	t.Parallel()
	clitest.Need(t, "electrum")
	n := startNode(t)
	n.found("dkls23", 2, 2)
	exported := n.Run("alice", "descriptor", "wallet", "--format", "electrum", "--network", "regtest")
	wallet := exported.Field("descriptor", "descriptor")
	n.electrum(nil, "restore", exported.Field("descriptor", "export"))
	var receiving []string
	n.electrum(&receiving, "listaddresses", "--receiving")
	if len(receiving) < 20 {
		t.Fatalf("Electrum has the addresses %v", receiving)
	}
	for _, index := range []int{0, 7, 19} {
		if own := n.address(wallet, "0", fmt.Sprint(index)); receiving[index] != own {
			t.Fatalf("address %d is %s in Electrum, and %s here", index, receiving[index], own)
		}
	}

	n.fund(receiving[7])
	n.electrum(nil, "addtransaction", n.read("deposit.hex"))
	recipient, unsigned := newOutsider(n.Stage).address, ""
	n.electrum(&unsigned, "payto", recipient, "0.25", "--fee", "0.00001", "--unsigned")
	n.write("spend.psbt", unsigned)
	signed := n.Sign([]string{"alice", "bob"}, "wallet", "--psbt", "spend.psbt", "--network", "regtest")
	if !strings.Contains(signed.Stderr, "proved to be this key's at m/1/0") {
		t.Errorf("Electrum's change is not shown as change:\n%s", signed.Stderr)
	}
	spend := n.confirm(signed.Field("signed", "transaction"))
	n.wantOutput(spend, 0, recipient, coin/4) // Electrum sorts outputs by amount
	n.wantOutput(spend, 1, n.address(wallet, "1", "0"), coin*3/4-1000)
}
