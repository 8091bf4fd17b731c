package member

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"
	"github.com/btcsuite/btcd/txscript/v2"

	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

// A jointWallet has the participant keys of two homes, $A and $B in its descriptor.
type jointWallet struct {
	*testing.T
	alice, bob *Member
	unsigned   string
	descriptor *descriptor.Descriptor
}

const plainJointWallet = "tr(musig($A,$B)/<0;1>/*)"

func newJointWallet(t *testing.T, template string, leaf int) jointWallet {
	w := jointWallet{T: t, alice: newMember(t), bob: newMember(t)}
	for placeholder, m := range map[string]*Member{"$A": w.alice, "$B": w.bob} {
		p, err := m.NewParticipant(keyName)
		must(t, err)
		xpub, err := descriptor.KeyExpression(p.Key, descriptor.Mainnet)
		must(t, err)
		template = strings.ReplaceAll(template, placeholder, xpub)
	}
	d, err := descriptor.Parse(template)
	must(t, err)
	w.unsigned, w.descriptor = spendOfTwoCoins(t, d, leaf), d
	return w
}

func spendOfTwoCoins(t *testing.T, d *descriptor.Descriptor, leaf int) string {
	packet, err := bitcoin.Create(bitcoin.Draft{
		Descriptor: d, Network: descriptor.Mainnet, FeeRate: 2000, LeafNumber: leaf, ChangeIndex: 4,
		Coins:    []bitcoin.Coin{{TxID: strings.Repeat("0", 64), Output: 1, Amount: 100_000, Index: 3}, {TxID: strings.Repeat("0", 64), Amount: 50_000, Branch: 1}},
		Payments: []bitcoin.Payment{{Address: "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4", Amount: 120_000}},
	})
	must(t, err)
	return base64.StdEncoding.EncodeToString(packet)
}

func cosignText(m *Member, text string, options Options) (*Cosigned, error) {
	return m.Cosign(context.Background(), keyName, Payload{Kind: PurposeBitcoin, Data: []byte(text)}, options)
}

func (w jointWallet) pass(text string, members ...*Member) string {
	w.Helper()
	for _, m := range members {
		result, err := cosignText(m, text, yes)
		must(w, err)
		text = result.Output.Fields["psbt"]
	}
	return text
}

func (w jointWallet) wantRefusal(m *Member, text, words string) {
	w.Helper()
	result, err := cosignText(m, text, yes)
	if wantError(w, err, Refused, words); result != nil {
		w.Fatal("a refusal came with a PSBT")
	}
}

func (w jointWallet) edit(text string, change func(*psbt.Packet)) string {
	packet, err := psbt.Parse([]byte(text))
	must(w, err)
	change(packet)
	return packet.Base64()
}

func (w jointWallet) withoutPartials(text string) string {
	return w.edit(text, func(p *psbt.Packet) {
		for i := range p.Inputs {
			p.Inputs[i].Delete(psbt.InMuSig2PartialSig)
		}
	})
}

// wantValid runs btcd's script engine over a finished PSBT.
func (w jointWallet) wantValid(text string, witnessItems int) {
	w.Helper()
	w.edit(text, func(p *psbt.Packet) {
		tx, err := p.Extract()
		must(w, err)
		coins := txscript.NewMultiPrevOutFetcher(nil)
		for i, in := range tx.TxIn {
			coin, _, err := p.Spent(i, in.PreviousOutPoint)
			must(w, err)
			coins.AddPrevOut(in.PreviousOutPoint, coin)
		}
		for i, in := range tx.TxIn {
			coin := coins.FetchPrevOutput(in.PreviousOutPoint)
			engine, err := txscript.NewEngine(coin.PkScript, tx, i, txscript.StandardVerifyFlags, nil, txscript.NewTxSigHashes(tx, coins), coin.Value, coins)
			must(w, err)
			if must(w, engine.Execute()); len(in.Witness) != witnessItems {
				w.Errorf("input %d has %d witness items", i, len(in.Witness))
			}
		}
	})
}

func TestCosignAlone(t *testing.T) {
	for _, test := range []struct {
		template                     string
		leaf, witnessItems, payments int
	}{
		{plainJointWallet, 0, 1, 1},
		{"tr(musig($A/5,$B)/<0;1>/*,pk(musig($A/5,$B)/<2;3>/*))", 0, 1, 2},
		{"tr(musig($A/<0;1>/*,$B/<0;1>/*))", 0, 1, 2},
		{"tr(musig($A/1,$A/2,$B)/<0;1>/*)", 0, 1, 1},
		{"tr($B/9,and_v(v:pk(musig($A,$B)/<0;1>/*),older(6)))", 1, 3, 2},
		{"tr($B/9,multi_a(1,$B/8,musig($A/<0;1>/*,$B/<0;1>/*)))", 1, 4, 2},
	} {
		w := newJointWallet(t, test.template, test.leaf)
		options, payments := yes, 0
		options.Trace.Request = func(r Request) { payments = len(r.Summary.Effects) }
		first, err := cosignText(w.alice, w.unsigned, options)
		if must(t, err); payments != test.payments || first.Partials != 0 || len(first.WithoutNonce) == 0 {
			t.Errorf("%s: %d payments, %+v", test.template, payments, first)
		}
		w.wantValid(w.pass(first.Output.Text, w.bob, w.alice), test.witnessItems)
	}
}

// shown is what Alice sees of a PSBT that comes with a descriptor that she knows, if d is not nil.
func (w jointWallet) shown(text string, d *descriptor.Descriptor) payload.Summary {
	w.Helper()
	request := work.Payload{Kind: PurposeBitcoin, Data: []byte(text)}
	if d != nil {
		request.Params = map[string]string{"descriptor": d.String()}
		remember(w, w.alice, keyName, d)
	}
	var summary payload.Summary
	_, err := w.alice.Cosign(w.Context(), keyName, Payload(request), Options{Trace: Trace{Request: func(r Request) { summary = *r.Summary }}})
	if _, needsOverride := errors.AsType[*OverrideError](err); !needsOverride && !errors.Is(err, ErrMustAsk) {
		w.Fatal(err)
	}
	return summary
}

func TestCosignChangeStaysInTheWallet(t *testing.T) {
	// Bob shows only the leaf that needs him, and sends the change to that pair alone.
	w := newJointWallet(t, "tr(musig($A,$A/1)/<0;1>/*,pk(musig($A,$B)/<0;1>/*))", 1)
	pair := strings.TrimSuffix(strings.Split(strings.Split(w.descriptor.String(), ",pk(")[1], "#")[0], "))")
	narrow, err := descriptor.Parse("tr(" + pair + ")")
	must(t, err)
	text := w.edit(w.unsigned, func(p *psbt.Packet) {
		w.edit(spendOfTwoCoins(t, narrow, 0), func(other *psbt.Packet) {
			tx, err := p.Unsigned()
			must(t, err)
			otherTx, err := other.Unsigned()
			must(t, err)
			tx.TxOut[1].PkScript, p.Outputs[1] = otherTx.TxOut[1].PkScript, other.Outputs[1]
			p.Global.Set(psbt.GlobalUnsignedTx, nil, psbt.EncodeTransaction(tx))
			for i := range p.Inputs {
				p.Inputs[i].Delete(psbt.InMuSig2Participants)
				p.Inputs[i].SetAggregate(psbt.InMuSig2Participants, other.Inputs[i].Aggregates(psbt.InMuSig2Participants)[0])
			}
		})
	})
	for _, d := range []*descriptor.Descriptor{nil, w.descriptor, narrow} {
		if s := w.shown(text, d); len(s.Effects) != 2 {
			t.Errorf("coins that leave the wallet count as change: %v", s.Lines)
		}
	}
	if s := w.shown(w.unsigned, w.descriptor); len(s.Effects) != 1 {
		t.Errorf("the wallet's own change is a payment: %v", s.Lines)
	}
}

func TestCosignProvesChangeOfDerivedParticipants(t *testing.T) {
	w := newJointWallet(t, "tr(musig($A/<0;1>/*,$B/<0;1>/*))", 0)
	if s := w.shown(w.unsigned, w.descriptor); len(s.Effects) != 1 || s.Fee == nil {
		t.Errorf("the change is a payment: %v", s.Lines)
	}
	text := w.edit(w.unsigned, func(p *psbt.Packet) { p.Inputs[1].SetUint32(psbt.InSighashType, uint32(txscript.SigHashNone)) })
	if s := w.shown(text, w.descriptor); s.Outputs[1]["change"] != false || s.Fee != nil {
		t.Errorf("outputs that anyone can replace have change or the fee %v: %v", s.Fee, s.Lines)
	}
}

func TestCosignBoundsItsSeats(t *testing.T) {
	var seats strings.Builder
	for i := range 41 {
		fmt.Fprintf(&seats, ",$A/%d", i)
	}
	w := newJointWallet(t, "tr(musig($B"+seats.String()+")/<0;1>/*)", 0)
	draft := bitcoin.Draft{
		Descriptor: w.descriptor, Network: descriptor.Mainnet, FeeRate: 1000,
		Payments: []bitcoin.Payment{{Address: "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4", Amount: bitcoin.Rest}},
	}
	for i := range uint32(50) {
		draft.Coins = append(draft.Coins, bitcoin.Coin{TxID: strings.Repeat("0", 64), Output: i, Amount: 100_000})
	}
	packet, err := bitcoin.Create(draft)
	must(t, err)
	_, err = cosignText(w.alice, string(packet), Options{})
	wantError(t, err, BadInput, "more than 2048 partial signatures")
}

func TestCosignAsMembers(t *testing.T) {
	g := newGroupFor(t, KeySpec{Members: 3, Purpose: PurposeBitcoin})
	key, _, err := g.members[0].PayloadKey(keyName)
	must(t, err)
	group, err := descriptor.KeyExpression(key, descriptor.Mainnet)
	must(t, err)
	w, round := jointWallet{T: t}, slices.Concat(g.members, g.members[:2])
	foreign := "50929b74c1a04954b78b4b6035e97a5e078a5a0f28ec96d547bfee9ace803ac0"
	for leaf, text := range []string{"tr(" + group + "/<0;1>/*)", "tr(" + foreign + ",pk(" + group + "/<0;1>/*))"} {
		d, err := descriptor.Parse(text)
		must(t, err)
		w.unsigned = spendOfTwoCoins(t, d, leaf)
		w.wantValid(w.pass(w.unsigned, round...), 1+2*leaf)
	}

	// Anyone can name a member's own key beside others, but the group has not agreed to that wallet.
	d, err := descriptor.Parse("tr(" + group[:strings.LastIndex(group, ",")] + ")/<0;1>/*)")
	must(t, err)
	for _, m := range g.members {
		_, err = cosignText(m, spendOfTwoCoins(t, d, 0), yes)
		wantError(t, err, BadInput, "nothing in the PSBT")
	}
	w.wantRefusal(newGroup(t, 2).members[0], w.unsigned, "purpose is message")
}

func TestCosignRepeatsItsBytes(t *testing.T) {
	w := newJointWallet(t, plainJointWallet, 0)
	text := w.unsigned
	for turn, m := range []*Member{w.alice, w.bob, w.alice} {
		next := w.pass(text, m)
		if next == text || w.pass(text, m) != next {
			t.Fatalf("turn %d adds nothing, or differs when repeated", turn)
		}
		text = next
	}
	w.wantValid(text, 1)
	again := w.pass(w.unsigned, w.alice, w.bob, w.alice)
	if w.wantValid(again, 1); again == text {
		t.Error("a new start has the old nonces")
	}
}

func TestCosignNonceSignsOnce(t *testing.T) {
	w := newJointWallet(t, plainJointWallet, 0)
	otherBob := clone(t, w.bob)
	first := w.pass(w.unsigned, w.alice)
	copyOfAlice := clone(t, w.alice)
	answer, otherAnswer := w.pass(first, w.bob), w.pass(first, otherBob)

	w.wantRefusal(w.alice, w.edit(w.withoutPartials(answer), func(p *psbt.Packet) { p.Inputs[0].SetUint32(psbt.InSighashType, 1) }), "did not make that nonce")
	w.wantValid(w.pass(answer, w.alice), 1)
	w.wantRefusal(w.alice, otherAnswer, "already signed")
	w.wantRefusal(copyOfAlice, otherAnswer, "another copy of this home")
	if w.pass(w.unsigned, copyOfAlice) == first {
		t.Error("the copy offers the spent nonce again")
	}
	w.wantRefusal(copyOfAlice, otherAnswer, "did not make that nonce")
}

func TestCosignCopiesRace(t *testing.T) {
	w := newJointWallet(t, plainJointWallet, 0)
	first := w.pass(w.unsigned, w.alice)
	var calls []func() (*Cosigned, error)
	for range 6 {
		home, answer := clone(t, w.alice), w.pass(first, clone(t, w.bob))
		calls = append(calls, func() (*Cosigned, error) { return cosignText(home, answer, yes) })
	}
	for i, call := range calls {
		calls[i] = inBackground(call)
	}
	signed := 0
	for _, wait := range calls {
		if result, _ := wait(); result != nil {
			signed++
		}
	}
	if signed != 1 {
		t.Errorf("one nonce signed %d times", signed)
	}
}

func TestCosignLosesNoncesInARebootAndWithAge(t *testing.T) {
	keys := ownKeyFolder(t)
	w := newJointWallet(t, plainJointWallet, 0)
	answer := w.pass(w.unsigned, w.alice, w.bob)
	must(t, os.RemoveAll(keys))
	w.wantRefusal(w.alice, answer, "one-time key is gone")

	answer = w.pass(w.unsigned, w.alice, w.bob)
	records, err := vault.All[nonceRecord](w.alice.home().Vault(), vault.Nonces)
	must(t, err)
	records[0].Expires = 0
	must(t, w.alice.home().Vault().Put(vault.Nonces, records[0].Name, records[0]))
	w.wantRefusal(w.alice, answer, "did not make that nonce")

	t.Setenv("XDG_RUNTIME_DIR", w.alice.home().Dir())
	_, err = cosignText(w.alice, w.unsigned, yes)
	wantError(t, err, BadInput, "inside the home")
}

func TestCosignNeedsApprovalAndOverrides(t *testing.T) {
	for _, template := range []string{plainJointWallet, "tr(musig($A/<0;1>/*,$B/<0;1>/*))"} {
		w := newJointWallet(t, template, 0)
		_, err := cosignText(w.alice, w.unsigned, Options{})
		wantError(t, err, BadInput, ErrMustAsk.Error())
		_, err = cosignText(w.alice, w.unsigned, Options{ConfirmRequest: func(context.Context, Request) (bool, error) { return false, nil }})
		wantError(t, err, Refused, "declined")

		text := w.edit(w.unsigned, func(p *psbt.Packet) { p.Inputs[1].SetUint32(psbt.InSighashType, uint32(txscript.SigHashNone)) })
		_, err = cosignText(w.alice, text, yes)
		override, ok := errors.AsType[*OverrideError](err)
		if records, _ := vault.All[nonceRecord](w.alice.home().Vault(), vault.Nonces); !ok || len(records) > 0 {
			t.Fatalf("%v, and %d records of nonces", err, len(records))
		}
		for _, m := range []*Member{w.alice, w.bob, w.alice} {
			result, err := cosignText(m, text, Options{Yes: true, Allow: []string{override.Override}})
			must(t, err)
			text = result.Output.Fields["psbt"]
		}
		w.wantValid(text, 1)
	}
}

func TestBackupHasParticipantKeysButNoNonces(t *testing.T) {
	w := newJointWallet(t, plainJointWallet, 0)
	answer := w.pass(w.unsigned, w.alice, w.bob)
	identity, err := age.GenerateX25519Identity()
	must(t, err)
	var file []byte
	_, err = w.alice.Backup(func(saved []byte) error { file = saved; return nil }, identity.Recipient())
	must(t, err)
	backup, err := ReadBackup(bytes.NewReader(file), identity)
	must(t, err)
	must(t, backup.CheckCurrent(patient(t), w.alice, Options{}))

	home := t.TempDir()
	_, err = backup.Restore(home, []byte(passphrase))
	must(t, err)
	restored, err := Open(home, []byte(passphrase))
	must(t, err)
	w.wantRefusal(restored, answer, "did not make that nonce")
	w.wantValid(w.pass(w.unsigned, restored, w.bob, restored), 1)

	_, err = w.alice.NewParticipant(keyName)
	wantError(t, err, BadInput, "already has")
	_, err = w.alice.NewParticipant("later")
	must(t, err)
	wantError(t, backup.CheckCurrent(patient(t), w.alice, Options{}), Refused, "lacks the participant key later")
}
