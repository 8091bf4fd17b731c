package show

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin"
)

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

	Earlier []earlierFields `json:"earlier,omitempty"`

	Intent string       `json:"intent,omitempty"`
	Fields []lineFields `json:"fields"`
	Facts  []lineFields `json:"lines"`

	lines []string
}

type effectFields struct {
	Action payload.Action `json:"action"`
	To     string         `json:"to,omitempty"`
	Asset  string         `json:"asset,omitempty"`
	// Amount is a string, since many readers of JSON would round a number this large.
	Amount   string `json:"amount,omitempty"`
	AnyAsset bool   `json:"any_asset,omitempty"`
	Own      bool   `json:"own,omitempty"`
	Owner    string `json:"owner,omitempty"`
	NFT      bool   `json:"nft,omitempty"`
}

type lineFields struct {
	Label string `json:"label"`
	// Value is a string, or an object for an inner call.
	Value any `json:"value"`
}

func labelled(lines []payload.Line) []lineFields {
	all := []lineFields{}
	for _, line := range lines {
		all = append(all, lineFields{line.Label, line.Text})
	}
	return all
}

func described(fields []payload.Field) []lineFields {
	all := []lineFields{}
	for _, field := range fields {
		var value any = field.Value
		if call := field.Call; call != nil {
			value = map[string]any{"intent": call.Intent, "owner": call.Owner, "fields": described(call.Fields)}
		}
		all = append(all, lineFields{field.Label, value})
	}
	return all
}

type warningFields struct {
	Text     string `json:"text"`
	Override string `json:"override,omitempty"`
}

type earlierFields struct {
	Relation   payload.Relation `json:"relation"`
	ID         string           `json:"txid"`
	Time       time.Time        `json:"time"`
	Finished   bool             `json:"finished"`
	SamePayees bool             `json:"same_payees"`
	Fee        any              `json:"fee"` // an exact integer, or null
}

// Summary is the event of a decoded payload. A long one is shortened for a person, and never in JSON.
func Summary(s payload.Summary) ui.Event { return summaryWith(s, SummaryLines(s)) }

// FullSummary is [Summary] with nothing shortened.
func FullSummary(s payload.Summary) ui.Event { return summaryWith(s, allLines(s)) }

func summaryWith(s payload.Summary, lines []string) ui.Event {
	e := summaryEvent{
		Title: s.Title, Chain: s.Chain, Fee: s.Fee, DataFeeBytes: s.DataFeeBytes, lines: lines,
		Wallet: s.Wallet, WalletUnknown: s.WalletUnknown, Intent: s.Intent, Fields: described(s.Fields), Facts: labelled(s.Lines),
		Inputs: append([]map[string]any{}, s.Inputs...), Outputs: append([]map[string]any{}, s.Outputs...),
		Effects: []effectFields{}, Warnings: []warningFields{},
	}
	for _, effect := range s.Effects {
		fields := effectFields{Action: effect.Action, To: effect.To, Asset: effect.Asset, AnyAsset: effect.AnyAsset, Own: effect.Own, Owner: effect.Owner, NFT: effect.NFT}
		if effect.Amount != nil {
			fields.Amount = effect.Amount.String()
		}
		e.Effects = append(e.Effects, fields)
	}
	for _, warning := range s.Warnings {
		e.Warnings = append(e.Warnings, warningFields(warning))
	}
	for _, earlier := range s.Earlier {
		e.Earlier = append(e.Earlier, earlierFields{earlier.Relation, earlier.ID, earlier.Time.UTC(), earlier.Finished, earlier.SamePayees, earlier.Fee})
	}
	return e
}

func (summaryEvent) Event() string { return "summary" }

func (e summaryEvent) Human() string { return strings.Join(ui.Folded(e.Lines(), nil), "\n") }

func (e summaryEvent) Lines() []string {
	return append([]string{"This is " + e.Title + "."}, e.lines...)
}

// SummaryLines puts the warnings last, next to the question.
func SummaryLines(s payload.Summary) []string {
	short, shortened := bitcoin.Shorten(s)
	if shortened {
		return append(allLines(short), "To see every line, run tutti inspect KEY --psbt FILE --full. approve --save FILE writes the PSBT before asking.")
	}
	return allLines(s)
}

func allLines(s payload.Summary) (lines []string) {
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
