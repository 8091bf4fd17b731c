package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload"
)

func (a *app) inspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect [KEY] --psbt FILE",
		Short: "Show what a signer would be shown",
		Long: `Decode a payload and say what signing it would do. Nothing is sent or signed.

It needs no home. With the name of a key, it also shows what is that key's own,
such as proved change. A --descriptor proves change only if this home knows it.`,
		Example:           "  tutti inspect --psbt spend.psbt --network testnet\n  tutti inspect wallet --psbt spend.psbt\n  tutti inspect --ethereum transfer.json --json",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	message := addMessageFlags(cmd, member.MaxPayloadSize)
	flags := a.addPayloadFlags(cmd, message)
	cmd.RunE = a.memberAction(func(ctx context.Context, args []string) error {
		p, err := flags.read(ctx)
		if p.Kind == member.PurposeMessage || p.Kind == "" && message.used && !message.isGiven() {
			return fail(classUsage, "there is no payload to decode").withHint("give one of --psbt, --ethereum, --eip191, --solana and --ssh")
		}
		var key *payload.Key
		if err == nil && len(args) == 1 {
			var purpose member.Purpose
			if key, purpose, err = a.payloadKey(ctx, args[0]); err == nil && purpose != p.Kind {
				err = fail(classRefused, "the purpose of %s is %s, so it signs no %s payload", args[0], purpose, p.Kind)
			}
		}
		if err != nil {
			return err
		}
		summary, err := member.Inspect(p, key)
		if err == nil {
			a.out.result(summaryEventOf(summary))
		}
		return err
	})
	return cmd
}

type summaryEvent struct {
	Title    string           `json:"title"`
	Chain    string           `json:"chain"`
	Inputs   []map[string]any `json:"inputs"`
	Outputs  []map[string]any `json:"outputs"`
	Fee      any              `json:"fee"` // an exact integer, or null
	Effects  []effectFields   `json:"effects"`
	Warnings []warningFields  `json:"warnings"`
	// DataFeeBytes says that Fee is not the whole fee.
	DataFeeBytes  int    `json:"data_fee_bytes,omitempty"`
	Wallet        string `json:"wallet,omitempty"`
	WalletUnknown bool   `json:"wallet_unknown,omitempty"`

	lines []string
}

type effectFields struct {
	Action payload.Action `json:"action"`
	To     string         `json:"to,omitempty"`
	Asset  string         `json:"asset,omitempty"`
	// Amount is a string, since many readers of JSON would round a number this large.
	Amount   string `json:"amount,omitempty"`
	AnyAsset bool   `json:"any_asset,omitempty"`
}

type warningFields struct {
	Text     string `json:"text"`
	Override string `json:"override,omitempty"`
}

func summaryEventOf(s payload.Summary) summaryEvent {
	e := summaryEvent{
		Title: s.Title, Chain: s.Chain, Fee: s.Fee, DataFeeBytes: s.DataFeeBytes, lines: summaryLines(s),
		Wallet: s.Wallet, WalletUnknown: s.WalletUnknown,
		Inputs: append([]map[string]any{}, s.Inputs...), Outputs: append([]map[string]any{}, s.Outputs...),
		Effects: []effectFields{}, Warnings: []warningFields{},
	}
	for _, effect := range s.Effects {
		fields := effectFields{Action: effect.Action, To: effect.To, Asset: effect.Asset, AnyAsset: effect.AnyAsset}
		if effect.Amount != nil {
			fields.Amount = effect.Amount.String()
		}
		e.Effects = append(e.Effects, fields)
	}
	for _, warning := range s.Warnings {
		e.Warnings = append(e.Warnings, warningFields(warning))
	}
	return e
}

func (summaryEvent) kind() string { return "summary" }

func (e summaryEvent) human() string { return strings.Join(folded(e.allLines(), nil), "\n") }

func (e summaryEvent) allLines() []string {
	return append([]string{"This is " + e.Title + "."}, e.lines...)
}

// summaryLines puts the warnings last, next to the question.
func summaryLines(s payload.Summary) (lines []string) {
	for _, line := range s.Lines {
		lines = append(lines, fmt.Sprintf("  %-8s %s", line.Label, line.Text))
	}
	if s.Content != nil {
		lines = append(lines, fmt.Sprintf("  size     %d bytes, SHA-256 %x", len(s.Content), sha256.Sum256(s.Content)))
		lines = append(lines, messageLines(s.Content)...)
	}
	for _, warning := range s.Warnings {
		line := "WARNING: " + warning.Text
		if warning.Override != "" {
			line += " (signing this needs --allow " + warning.Override + ")"
		}
		lines = append(lines, line)
	}
	if s.WalletUnknown {
		lines = append(lines, "To make a wallet known, give your own copy, never the requester's: tutti descriptor KEY --descriptor @FILE")
	}
	return lines
}

// A signedEvent is a finished payload.
type signedEvent payload.Output

func (signedEvent) kind() string    { return "signed" }
func (e signedEvent) human() string { return strings.TrimSuffix(e.Text, "\n") }

func (e signedEvent) MarshalJSON() ([]byte, error) {
	fields := map[string]string{"output": e.Text}
	maps.Copy(fields, e.Fields)
	return json.Marshal(fields)
}
