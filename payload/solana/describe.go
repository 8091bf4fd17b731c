package solana

import (
	"bytes"
	"fmt"
	"math/big"
	"strings"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/solana/internal/programs"
	"github.com/tutti/tutti/payload/solana/internal/wire"
)

// AllowHighFee is the only override that a [payload.Warning] can name.
const AllowHighFee = "high-fee"

const highFee = 10_000_000 // lamports

// A description is a summary in the making.
type description struct {
	payload.Summary
	programs.Wording
	// key is the address whose effects count. If it is empty, everyone's do.
	key string
}

func describe(s *wire.Signable, key string, names payload.Names) (payload.Summary, error) {
	d := &description{Summary: payload.Summary{Chain: programs.Chain}, Wording: programs.Wording{Names: names}, key: key}
	if s.OffChain != nil {
		d.addSigners(s)
		d.addOffChain(s.OffChain)
		return d.Summary, nil
	}
	m := s.Transaction
	d.addLifetime(m)
	d.addSigners(s)
	if key == "" && m.Signers == 1 {
		d.key = s.Signers[0].Name // no other could sign it
	}
	settings := budget{}
	for i, step := range programs.Read(m, d.key, d.Wording) {
		in := m.Instructions[i]
		if in.Program == programs.Budget {
			var err error
			if step, err = settings.set(m, in.Data); err != nil {
				return payload.Summary{}, fmt.Errorf("instruction %d data: %w", i+1, err)
			}
		}
		d.addStep(i+1, in.Program, step)
	}
	if len(m.Tables) > 0 {
		d.warn("accounts shown as lookup:TABLE:INDEX are UNRESOLVED and could be anyone's; the lookup tables are %s", strings.Join(m.Tables, ", "))
	}
	if m.Config != nil {
		d.addConfig(m.Config)
	}
	d.addFee(settings.maxFee(m), s.Signers[wire.FeePayer].Name)
	return d.Summary, nil
}

func (d *description) line(label, format string, args ...any) {
	d.Lines = append(d.Lines, payload.Line{Label: label, Text: fmt.Sprintf(format, args...)})
}

func (d *description) warn(format string, args ...any) {
	d.Warnings = append(d.Warnings, payload.Warning{Text: fmt.Sprintf(format, args...)})
}

func (d *description) addOffChain(m *wire.OffChain) {
	d.Title = fmt.Sprintf("a Solana off-chain message (v%d)", m.Version)
	if m.Application != "" {
		d.line("for", "the application %s", m.Application)
	}
	d.Content, d.Effects = bytes.Clone(m.Text), []payload.Effect{{Action: payload.Message}}
}

func (d *description) addLifetime(m *wire.Message) {
	if programs.UsesDurableNonce(m) {
		d.Title = "a Solana transaction (" + m.Version + ") with a durable nonce"
		d.line("lifetime", "until the durable nonce %s is used up", m.Blockhash)
		return
	}
	d.Title = "a short-lived Solana transaction (" + m.Version + ")"
	d.line("lifetime", "short-lived, by the recent blockhash %s", m.Blockhash)
	d.warn("this transaction is short-lived: it expires 150 blocks after its blockhash was made, in about 30 to 60 seconds, and is never signed again by itself. If approval takes longer, use a durable nonce")
}

func (d *description) addSigners(s *wire.Signable) {
	for i, signer := range s.Signers {
		words, signed := d.Who(signer.Name), s.Signatures[i] != nil
		if signer.Name == d.key {
			words += ", this key"
		}
		if signed {
			words += ", has signed"
		}
		d.line("signer", "%s", words)
		d.Inputs = append(d.Inputs, map[string]any{"address": signer.Name, "signed": signed, "fee_payer": s.Transaction != nil && i == wire.FeePayer})
	}
}

func (d *description) addStep(number int, program string, s programs.Step) {
	output := map[string]any{"type": s.Kind, "program": program}
	if e := s.Payment; e != nil {
		output["to"], output["asset"], output["amount"] = e.To, e.Asset, e.Amount.String()
	}
	if s.ByOthers && len(s.Effects) == 0 {
		s.Words += " (not by this key)"
	} else if s.ByOthers {
		s.Words += " (the amount is not paid by this key)"
	}
	for _, warning := range s.Warnings {
		d.warn("instruction %d %s", number, warning)
	}
	d.line(fmt.Sprint("step ", number), "%s", s.Words)
	d.Effects, d.Outputs = append(d.Effects, s.Effects...), append(d.Outputs, output)
}

func (d *description) addConfig(c *wire.Config) {
	d.line("budget", "a priority fee of %s, %d compute units, %d bytes of accounts and a heap of %d bytes",
		programs.SOL(new(big.Int).SetUint64(c.PriorityFee)), c.Units, c.LoadedBytes, c.Heap)
	if c.Units == 0 || c.LoadedBytes == 0 {
		d.warn("it will fail, and may still cost its fee: a v1 transaction must state its limits on compute units and on loaded accounts")
	}
}

func (d *description) addFee(fee *big.Int, payer string) {
	d.line("fee", "at most %s, paid by %s", programs.SOL(fee), d.Who(payer))
	if d.Fee = fee; d.key != "" && d.key != payer {
		d.Fee = new(big.Int)
	}
	if limit := big.NewInt(highFee); d.Fee.Cmp(limit) > 0 {
		d.Warnings = append(d.Warnings, payload.Warning{Text: fmt.Sprintf("the fee of up to %s is above %s", programs.SOL(fee), programs.SOL(limit)), Override: AllowHighFee})
	}
}
