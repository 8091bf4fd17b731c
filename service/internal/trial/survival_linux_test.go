package trial

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/ledger"
)

// Each case signs 6 of the limit of 10. It ends with only the signers who could have forgotten.
func TestLimitsAndIDsSurvive(t *testing.T) {
	sweep.Slow(t)
	t.Parallel()
	for name, run := range map[string]func(*testing.T){
		"two operators replaced":       replaceTwoOperators,
		"two clocks ahead, third up":   func(t *testing.T) { startAhead(t, true) },
		"two clocks ahead, third down": func(t *testing.T) { startAhead(t, false) },
		"a key's file removed":         removeAKeyFile,
		"two ledgers emptied":          emptyTwoLedgers,
		"a state folder rolled back":   rollBack,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(t)
		})
	}
}

func replaceTwoOperators(t *testing.T) {
	g := threeSigners(t)
	signed := g.sign(payments(hotKey, 0, 4), alice, bob, carol)

	g.kill(carol) // as the guide says
	g.replace(carol, dave, bob)
	g.serve(dave)
	signed = append(signed, g.sign(payments(hotKey, 4, 6), dave, bob)...)

	g.replace(bob, erin, dave) // Bob's service goes on running
	g.serve(erin)
	g.awaitReady(erin, dave, alice)
	g.expectRemembered(signed, alice)

	g.stop(alice, bob)
	g.expectRemembered(signed, dave, erin)
	g.expectLeft(4, dave, erin)
}

// The jump is longer than both the limit's window and the retention.
func startAhead(t *testing.T, isThirdUp bool) {
	g := threeSigners(t)
	signed := g.sign(payments(hotKey, 0, 6), alice, bob, carol)
	restart := func(env ...string) {
		g.kill(alice, bob)
		g.signers[alice].env, g.signers[bob].env = env, env
		g.serve(alice, bob)
		g.awaitReady(alice, bob)
	}
	if !isThirdUp {
		g.kill(carol)
	}
	restart("TUTTI_TEST_CLOCK=744h")
	for _, signer := range []int{alice, bob} {
		g.expect(signed[:1], "expired, so the clock is not ahead", func(r reply) bool { return r.code() == api.CodeExpired }, signer)
	}
	if isThirdUp {
		g.awaitReady(carol)
		g.expectRemembered(signed, carol)
	}
	if restart(); isThirdUp {
		g.stop(carol)
	}
	g.expectRemembered(signed, alice, bob)
	g.expectLeft(4, alice, bob)
}

func removeAKeyFile(t *testing.T) {
	const otherKey = "hot-2"
	g := newGroup(t)
	g.createKey(otherKey, 3)
	files, _ := filepath.Glob(filepath.Join(g.Dir, "*", "keys", "*"))
	if len(files) != 3 {
		t.Fatal("the key's files are ", files)
	}
	g.createKey(hotKey, 3)
	g.serve(alice, bob, carol)
	g.awaitReady(alice, bob, carol)
	kept, orphaned := g.sign(payments(hotKey, 0, 2), alice, bob), g.sign(payments(otherKey, 2, 6), alice, bob, carol)

	g.kill(alice, bob, carol)
	var gone []string
	for _, file := range files {
		gone = append(gone, g.takeAway(file))
	}
	g.serve(alice, bob, carol)
	g.awaitReady(alice, bob, carol)
	g.expect(payments(otherKey, 6, 7), "without a key", func(r reply) bool { return r.code() == api.CodeNotFound }, alice)
	g.expectRemembered(kept, alice, bob, carol)
	g.expectBound(orphaned, alice, bob, carol)
	g.expectLeft(4, alice, bob, carol)

	for i, file := range files {
		g.Check(os.Rename(gone[i], file))
	}
	g.expectRemembered(orphaned, alice, bob, carol)
	g.expect(payments(otherKey, 7, 10), "over the limit", reply.isOverTheLimit, alice, bob, carol)
}

func (g *group) emptyLedger(signer int) { g.Check(os.Truncate(ledger.File(g.stateOf(signer)), 0)) }

func emptyTwoLedgers(t *testing.T) {
	g := threeSigners(t)
	signed := g.sign(payments(hotKey, 0, 6), alice, bob, carol)
	g.kill(alice, bob, carol)
	g.emptyLedger(alice)
	g.emptyLedger(bob)
	g.serve(alice, bob)
	g.tempt(signed[:3], payments(hotKey, 1000, 1002), alice, bob)

	g.serve(carol)
	g.awaitReady(alice, bob, carol)
	g.stop(carol)
	g.expectRemembered(signed, alice, bob)
	g.expectLeft(4, alice, bob)
}

// Only Bob has all that was signed, and can show Alice that she is behind.
func rollBack(t *testing.T) {
	g := threeSigners(t)
	signed := g.sign(payments(hotKey, 0, 2), alice, bob)
	g.kill(alice, carol)
	earlier := g.copyState(alice)
	g.serve(alice)
	signed = append(signed, g.sign(payments(hotKey, 2, 6), alice, bob)...)

	g.kill(alice)
	g.takeAway(g.stateOf(alice))
	g.Check(os.CopyFS(g.stateOf(alice), os.DirFS(earlier)))
	g.serve(alice)
	g.awaitLog("has seen this signer with a later ledger", alice)
	g.kill(bob)
	g.serve(carol)
	g.tempt(signed[2:], payments(hotKey, 1000, 1002), alice, carol)

	g.serve(bob)
	g.awaitReady(alice, bob, carol)
	g.stop(bob)
	g.expectRemembered(signed, alice, carol)
	g.expectLeft(4, alice, carol)
}

func TestNoLedgerSurvives(t *testing.T) {
	sweep.Slow(t)
	t.Parallel()
	const flag = "--new-ledger"
	everyone := []int{alice, bob, carol}
	for i, c := range []struct {
		name string
		lose func(*group, int)
	}{
		{"state folders lost", func(g *group, signer int) { g.takeAway(g.stateOf(signer)) }},
		{"ledgers emptied", (*group).emptyLedger},
	} {
		t.Run(c.name, func(t *testing.T) {
			sweep.Case(t, i, 2)
			t.Parallel()
			g := threeSigners(t)
			expectHalt := func(signed, fresh []payment) {
				t.Helper()
				g.kill(everyone...)
				for _, signer := range everyone {
					c.lose(g, signer)
				}
				g.serve(everyone...)
				for i, r := range g.tempt(signed, fresh, everyone...) {
					if r.code() != api.CodeNoQuorum || !strings.Contains(r.Error.Message, flag) || g.status(i).Ready {
						t.Fatalf("%s is ready, or does not name %s: %v", people[i], flag, r)
					}
				}
			}
			expectHalt(g.sign(payments(hotKey, 0, 6), everyone...)[:2], payments(hotKey, 100, 101))
			g.awaitLog(flag, everyone...)

			g.kill(everyone...)
			for _, p := range g.signers {
				p.args = slices.Concat(p.args, []string{flag})
			}
			g.serve(everyone...)
			g.awaitReady(everyone...)
			g.givenUp = 6
			signed := g.sign(payments(hotKey, 200, 206), everyone...)

			g.kill(everyone...)
			g.serve(everyone...)
			g.awaitReady(everyone...)
			g.expectRemembered(signed, everyone...)
			g.expectLeft(4, everyone...)

			expectHalt(signed[:2], payments(hotKey, 300, 301))
			g.awaitLog(flag+" has acted already", everyone...)
		})
	}
}
