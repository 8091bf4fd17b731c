package bitcoin

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/btcsuite/btcd/txscript/v2"
	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/payload/internal/named"
)

// The overrides that a [payload.Warning] can name.
const (
	AllowSighash     = "sighash"
	AllowHighFee     = "high-fee"
	AllowUnprovedFee = "unproved-fee"
)

const byScriptPath = ", by a script path"

type summary struct {
	*spend
	payload.Summary
	// names may be nil.
	names payload.Names
}

// Describe says what signing would do.
func (s *spend) Describe() payload.Summary { return s.Explain(nil) }

// Explain also names the payees.
func (s *spend) Explain(names payload.Names) payload.Summary {
	d := summary{s, payload.Summary{Title: "a Bitcoin transaction on " + string(s.network), Chain: "bitcoin:" + string(s.network)}, names}
	if s.wallet != nil {
		d.Wallet = s.wallet.ID()
		whose := "the requester's descriptor"
		if s.wallet.known {
			whose = "a descriptor that this signer knows"
		}
		d.line("wallet", "%s, with the ID %s", whose, d.Wallet)
	}
	for i := range s.inputs {
		d.addInput(i)
	}
	for i := range s.outputs {
		d.addOutput(i)
	}
	d.addFee()
	d.addLocks()
	if s.network != descriptor.Mainnet && s.signsAny() {
		d.warn("", "only the requester says that this is %s: if these coins are on mainnet, the signatures spend them there", s.network)
	}
	return d.Summary
}

func (d *summary) line(label, format string, args ...any) {
	d.Lines = append(d.Lines, payload.Line{Label: label, Text: fmt.Sprintf(format, args...)})
}

func (d *summary) warn(override, format string, args ...any) {
	d.Warnings = append(d.Warnings, payload.Warning{Text: fmt.Sprintf(format, args...), Override: override})
}

func (d *summary) addInput(index int) {
	in, spent, signings := d.tx.TxIn[index], d.coins[index], d.inputs[index].signings
	final := d.packet.Inputs[index].IsFinal()
	fields := map[string]any{"index": index, "outpoint": in.PreviousOutPoint.String(), "sequence": in.Sequence, "own": len(signings) > 0, "final": final}
	amount := "an unknown amount"
	if spent.known {
		amount, fields["amount"] = inBTC(spent.Value), spent.Value
		d.addScript(fields, spent.PkScript)
	}
	switch {
	case len(signings) > 0:
		how := ""
		if signings[0].leaf != nil || signings[0].script != nil {
			how = byScriptPath
		}
		fields["path"] = signings[0].Path.String()
		d.line("spend", "%s of this key at %s%s, from %v", amount, pathsText(signings), how, in.PreviousOutPoint)
	case final:
		d.line("signed", "%s from %v, already signed", amount, in.PreviousOutPoint)
	case d.owner != nil:
		d.line("foreign", "%s from %v, which this key does not sign for", amount, in.PreviousOutPoint)
	default:
		d.line("input", "%s from %v", amount, in.PreviousOutPoint)
	}
	if !final {
		d.addSighashes(fields, index)
	}
	d.Inputs = append(d.Inputs, fields)
}

func (d *summary) addSighashes(fields map[string]any, index int) {
	h, err := d.hashType(index)
	if err != nil {
		if d.owner == nil {
			d.warn("", "%v", err)
		}
		return
	}
	signings := d.inputs[index].signings
	fields["sighash_type"] = hashTypeName(h)
	if len(signings) > 0 && signings[0].leaf != nil {
		fields["sighash"] = hex.EncodeToString(signings[0].Message)
	} else if sighash, err := d.sighash(index, h); err == nil {
		fields["sighash"] = hex.EncodeToString(sighash)
	}
	if txscript.IsPayToTaproot(d.coins[index].PkScript) {
		d.addLeafSighashes(fields, index, h)
	}
	if bindsAll(h) || d.owner != nil && len(signings) == 0 {
		return
	}
	var open []string
	if !bindsInputs(h) {
		open = append(open, "add or remove other inputs")
	}
	switch baseOf(h) {
	case txscript.SigHashNone:
		open = append(open, "replace all outputs, and so take the coin")
	case txscript.SigHashSingle:
		open = append(open, fmt.Sprintf("replace all outputs but output %d", index))
	}
	d.warn(AllowSighash, "input %d has the sighash type %s: whoever holds its signature can %s", index, hashTypeName(h), strings.Join(open, ", and "))
	effect := payload.Effect{Action: payload.Call}
	if d.coins[index].known {
		effect.Amount = big.NewInt(d.coins[index].Value)
	}
	d.Effects = append(d.Effects, effect)
}

func (d *summary) addLeafSighashes(fields map[string]any, index int, h hashType) {
	var all []map[string]any
	leaves, _ := d.leaves(index) // a leaf that is not in the tree has no sighash
	for _, l := range leaves {
		if sighash, err := d.taprootSighash(index, h, &l); err == nil && l.conditions != nil {
			all = append(all, map[string]any{"leaf_hash": hex.EncodeToString(l.hash[:]), "sighash": hex.EncodeToString(sighash)})
		}
	}
	if all != nil {
		fields["leaves"] = all
	}
}

// addScript returns the script's address, or for want of one "script:" and its hex.
func (d *summary) addScript(fields map[string]any, script []byte) string {
	fields["script"] = hex.EncodeToString(script)
	if address := addressOf(script, d.network); address != "" {
		fields["address"] = address
		return address
	}
	return "script:" + hex.EncodeToString(script)
}

func (d *summary) addOutput(index int) {
	out, found := d.tx.TxOut[index], d.outputs[index]
	fields := map[string]any{"index": index, "amount": out.Value, "change": found.change}
	to := d.addScript(fields, out.PkScript)
	d.Outputs = append(d.Outputs, fields)
	if found.at != nil {
		d.line("change", "%s to %s, proved to be the descriptor's at branch %d, index %d", inBTC(out.Value), to, found.at.branch, found.at.index)
		return
	}
	if found.change {
		fields["path"] = found.path.String()
		whose := "this key's"
		if found.inDescriptor {
			whose = "the known wallet's, with this key"
		}
		d.line("change", "%s to %s, proved to be %s at %s", inBTC(out.Value), to, whose, originText(found.path))
		return
	}
	d.WalletUnknown = d.WalletUnknown || found.claimed
	d.Effects = append(d.Effects, payload.Effect{Action: payload.Transfer, To: to, Amount: big.NewInt(out.Value)})
	switch {
	case fields["address"] != nil:
		d.line("pay", "%s to %s", inBTC(out.Value), named.Address(d.names, d.Chain, to))
	case txscript.IsUnspendable(out.PkScript) && out.Value == 0:
		d.line("data", "%.200s (%d bytes)", to, len(out.PkScript))
	default:
		d.line("pay", "%s to %.200s (%d bytes)", inBTC(out.Value), to, len(out.PkScript))
		d.warn("", "output %d has no address: nobody may be able to spend it, or anybody", index)
	}
	if isFutureWitness(out.PkScript) {
		d.warn("", "output %d is for a future kind of SegWit address: until the network gives it rules, any miner can take the coin", index)
	}
	if found.doubt != "" {
		d.warn("", "output %d counts as a payment, not as change: it %s", index, found.doubt)
	}
}

func (d *summary) addFee() {
	f, signs := d.fee, len(d.signings) > 0
	if !f.known {
		reason := "the outputs pay more than the inputs hold"
		if d.firstUnknown >= 0 {
			reason = fmt.Sprintf("the PSBT lacks the amount of input %d", d.firstUnknown)
		}
		d.line("fee", "unknown: %s", reason)
	} else {
		trust := "as the PSBT states it"
		if f.proved {
			trust = "proved"
		}
		rate := payload.Decimal(big.NewInt((10*f.amount+f.vsize/2)/f.vsize), 1)
		d.line("fee", "%s (%d sat, about %s sat/vB), %s", inBTC(f.amount), f.amount, rate, trust)
	}
	if f.known && d.allJoint(bindsAll) && (!signs || f.proved && d.allSignings(bindsAll)) {
		d.Fee = big.NewInt(f.amount)
	}
	if signs && !f.proved {
		d.warn(AllowUnprovedFee, "the fee is not proved and could be far higher, since that takes the whole previous transaction of every input")
	}
	if absurdity := d.absurdity(); absurdity != "" {
		d.warn(AllowHighFee, "the fee of %s is %s", inBTC(f.amount), absurdity)
	}
}

func (d *summary) addLocks() {
	enforced := slices.ContainsFunc(d.tx.TxIn, func(in *wire.TxIn) bool { return in.Sequence != wire.MaxTxInSequenceNum })
	if d.tx.LockTime != 0 && enforced {
		d.line("lock", "valid only after %s", moment(d.tx.LockTime))
	}
	for i, in := range d.tx.TxIn {
		if hasRelativeLock(d.tx, i) && in.Sequence&wire.SequenceLockTimeMask != 0 {
			d.line("lock", "input %d is valid only once its coin is %s old", i, delay(in.Sequence))
		}
	}
}

func moment(lockTime uint32) string {
	if lockTime < txscript.LockTimeThreshold {
		return fmt.Sprintf("block %d", lockTime)
	}
	return time.Unix(int64(lockTime), 0).UTC().Format("2006-01-02 15:04:05 UTC")
}

func delay(sequence uint32) string {
	n := sequence & wire.SequenceLockTimeMask
	if sequence&wire.SequenceLockTimeIsSeconds != 0 {
		return fmt.Sprintf("%d seconds", n<<wire.SequenceLockTimeGranularity)
	}
	return fmt.Sprintf("%d blocks", n)
}
