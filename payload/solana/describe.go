package solana

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/tutti/tutti/payload"
)

// AllowHighFee is the only override that a [payload.Warning] can name.
const AllowHighFee = "high-fee"

const highFee = 10_000_000 // lamports

// A description is a summary in the making.
type description struct {
	payload.Summary
	tx   *transaction
	slot int
	wording
}

func describe(tx *transaction, slot int, w wording) (payload.Summary, error) {
	d := &description{Summary: payload.Summary{Chain: chain}, tx: tx, slot: slot, wording: w}
	d.addLifetime()
	d.addSigners()
	settings := budget{}
	for i, in := range tx.instructions {
		var s step
		switch {
		case in.program == budgetProgram:
			var err error
			if s, err = settings.set(in.data); err != nil {
				return payload.Summary{}, fmt.Errorf("instruction %d data: %w", i+1, err)
			}
		case i == 0 && tx.usesDurableNonce():
			s = d.advanceNonce(in)
		default:
			s = w.interpret(in)
		}
		d.addStep(i+1, in.program, s)
	}
	if len(tx.tables) > 0 {
		d.warn("accounts shown as lookup:TABLE:INDEX are UNRESOLVED and could be anyone's; the lookup tables are %s", strings.Join(tx.tables, ", "))
	}
	d.addFee(settings.maxFee(tx.message))
	return d.Summary, nil
}

func (d *description) line(label, format string, args ...any) {
	d.Lines = append(d.Lines, payload.Line{Label: label, Text: fmt.Sprintf(format, args...)})
}

func (d *description) warn(format string, args ...any) {
	d.Warnings = append(d.Warnings, payload.Warning{Text: fmt.Sprintf(format, args...)})
}

// isOwn is true of every account when there is no key.
func (d *description) isOwn(a account) bool {
	return d.slot == noSlot || a.name == d.tx.accounts[d.slot].name
}

func (d *description) addLifetime() {
	version := "legacy"
	if d.tx.versioned {
		version = "v0"
	}
	if d.tx.usesDurableNonce() {
		d.Title = "a Solana transaction (" + version + ") with a durable nonce"
		d.line("lifetime", "until the durable nonce %s is used up", d.tx.blockhash)
		return
	}
	d.Title = "a short-lived Solana transaction (" + version + ")"
	d.line("lifetime", "short-lived, by the recent blockhash %s", d.tx.blockhash)
	d.warn("this transaction is short-lived: it expires about a minute after its blockhash was made, and is never signed again by itself. If approval takes longer, use a durable nonce")
}

func (d *description) addSigners() {
	for i, signer := range d.tx.accounts[:d.tx.signers] {
		words, signed := d.who(signer.name), d.tx.signatures[i] != nil
		if i == d.slot {
			words += ", this key"
		}
		if signed {
			words += ", has signed"
		}
		d.line("signer", "%s", words)
		d.Inputs = append(d.Inputs, map[string]any{"address": signer.name, "signed": signed, "fee_payer": i == feePayer})
	}
}

func (d *description) addStep(number int, program string, s step) {
	output := map[string]any{"type": s.kind, "program": program}
	if e := s.effect; e != nil {
		if len(s.authorities) == 0 || slices.ContainsFunc(s.authorities, d.isOwn) {
			d.Effects = append(d.Effects, *e)
		} else {
			s.words += " (not by this key)"
		}
		if e.Amount != nil {
			output["to"], output["asset"], output["amount"] = e.To, e.Asset, e.Amount.String()
		}
	}
	if s.assigned != nil && d.slot != noSlot && d.isOwn(*s.assigned) {
		s.anyAsset, s.warning = true, "hands this key's own account to a program, with all that is paid to it later"
	}
	if s.opaque {
		d.Effects = append(d.Effects, payload.Effect{Action: payload.Call, To: program, AnyAsset: s.anyAsset})
		d.warn("instruction %d is unknown, wholly or in part: it could do anything that its signers can", number)
	}
	if s.warning != "" {
		d.warn("instruction %d %s", number, s.warning)
	}
	d.line(fmt.Sprint("step ", number), "%s", s.words)
	d.Outputs = append(d.Outputs, output)
}

func (d *description) addFee(fee *big.Int) {
	payer := d.tx.accounts[feePayer]
	d.line("fee", "at most %s, paid by %s", sol(fee), d.who(payer.name))
	if d.Fee = fee; !d.isOwn(payer) {
		d.Fee = new(big.Int)
	}
	if limit := big.NewInt(highFee); d.Fee.Cmp(limit) > 0 {
		d.Warnings = append(d.Warnings, payload.Warning{Text: fmt.Sprintf("the fee of up to %s is above %s", sol(fee), sol(limit)), Override: AllowHighFee})
	}
}
