package trial

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/testkit/clitest"
	"github.com/tutti/tutti/member"
)

// The signers, in the order in which they first start.
const (
	alice = iota
	bob
	carol
	dave
	erin
)

const hotKey = "hot"

var people = []string{"alice", "bob", "carol", "dave", "erin"}

// A transfer of twice the cost needs a person.
const groupConfiguration = `listen = %q
state = %q
deadline = "1s"
retention = %q
[relay]
url = %q
[[caller]]
name = "backend"
public_key = "%x"
rate = 100000
[[rule]]
name = "payouts"
callers = ["backend"]
keys = ["hot*"]
chains = ["solana"]
to = ["*"]
max_fee = "5000"
[[rule.asset]]
name = "coin"
max = "200000"
approve_above = "100000"
limits = [{ amount = "%d", per = %q }]
`

// A group is a site as its operators and its caller see it.
type group struct {
	*site
	relay             string
	window, retention string
	// limit is in transfers.
	limit int
	history
}

// newGroup has a relay, and as yet no home.
func newGroup(t *testing.T) *group {
	g := &group{site: newSite(t), window: "24h", retention: "30d", limit: 10}
	g.asked, g.finals = map[payment]bool{}, map[string]final{}
	g.relay = "nats://" + g.startRelays(1)[0]
	t.Cleanup(g.checkAuditLogs)
	return g
}

// threeSigners are ready, with a 2-of-3 key.
func threeSigners(t *testing.T) *group {
	g := newGroup(t)
	g.createKey(hotKey, 3)
	g.serve(alice, bob, carol)
	g.awaitReady(alice, bob, carol)
	return g
}

func (g *group) createKey(name string, members int) {
	spec := member.KeySpec{Name: name, Scheme: "frost-ed25519", Purpose: member.PurposeSolana, Members: members, Threshold: 2}
	key, err := g.CreateKey(spec, member.Options{Via: g.relay})[0].Key(name)
	g.Check(err)
	g.publicKeys[name] = key.PublicKey
}

func (g *group) home(signer int) string { return filepath.Join(g.Dir, people[signer]) }

func (g *group) stateOf(signer int) string { return g.state(people[signer]) }

// serve starts signers, for the first time or again.
func (g *group) serve(signers ...int) {
	for _, i := range signers {
		if i < len(g.signers) {
			g.signers[i].start()
			continue
		}
		g.addSigner(people[i], func(address string) string {
			return fmt.Sprintf(groupConfiguration, address, g.stateOf(i), g.retention, g.relay, callerKey.Public(), g.limit*cost, g.window)
		})
	}
	for _, i := range signers {
		g.await(people[i]+" to listen", func() bool { return g.status(i) != nil })
	}
}

func (g *group) kill(signers ...int) {
	for _, i := range signers {
		g.signers[i].kill()
	}
}

func (g *group) stop(signers ...int) {
	for _, i := range signers {
		g.signers[i].stop()
	}
}

func (g *group) awaitReady(signers ...int) {
	g.Helper()
	for _, i := range signers {
		g.await(people[i]+" to be ready", func() bool {
			status := g.status(i)
			return status != nil && status.Ready
		})
	}
}

// takeAway keeps a file or folder where only the test looks for it, and returns that place.
func (g *group) takeAway(path string) string {
	folder, err := os.MkdirTemp(g.Dir, "gone")
	g.Check(err)
	gone := filepath.Join(folder, filepath.Base(path))
	g.Check(os.Rename(path, gone))
	return gone
}

// copyState returns the folder of a signer that has stopped, as it is now.
func (g *group) copyState(signer int) string {
	copied := filepath.Join(g.TempDir(), "state")
	g.Check(os.CopyFS(copied, os.DirFS(g.stateOf(signer))))
	return copied
}

func (g *group) approve(signers ...int) {
	g.Helper()
	for _, i := range signers {
		g.Run(people[i], "approve", hotKey, "--via", g.relay)
	}
}

// replace is a reshare that Alice proposes, and one other approves.
func (g *group) replace(leaver, newcomer, approver int) {
	g.Helper()
	proposal := g.Command(g.Context(), people[alice], g.Binary(), "--json", "--yes", "--timeout", patience.String(),
		"reshare", hotKey, "--remove", people[leaver], "--add", people[newcomer])
	output, err := proposal.StdoutPipe()
	g.Check(err)
	g.Check(proposal.Start())
	var request, invite string
	lines := bufio.NewScanner(output)
	for (request == "" || invite == "") && lines.Scan() {
		var event struct{ ID, Invite string }
		g.Check(json.Unmarshal(lines.Bytes(), &event))
		request, invite = cmp.Or(request, event.ID), cmp.Or(invite, event.Invite)
	}
	for _, wait := range []func() clitest.Outcome{
		g.Start(people[approver], "approve", hotKey, "--request", request),
		g.Start(people[newcomer], "join", invite, "--as", people[newcomer], "--via", g.relay),
	} {
		if outcome := wait(); outcome.Code != 0 {
			g.Fatalf("exit code %d:\n%s", outcome.Code, outcome.Stderr)
		}
	}
	g.Check(proposal.Wait())
}

func (g *group) awaitLog(text string, signers ...int) {
	g.Helper()
	for _, i := range signers {
		g.await(fmt.Sprintf("%q in the log of %s", text, people[i]), func() bool {
			log, err := os.ReadFile(g.signers[i].logPath())
			return err == nil && strings.Contains(string(log), text)
		})
	}
}
