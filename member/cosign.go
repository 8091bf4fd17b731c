package member

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/scheme/musig2"
)

// ErrStartOver marks a refusal after which a PSBT's nonces are of no use.
var ErrStartOver = errors.New("start again from the PSBT without nonces")

// A Cosigned is a PSBT after one member's turn.
type Cosigned struct {
	// Output has the field "psbt", and once every input is final "transaction" and "txid".
	Output payload.Output
	// Nonces and Partials count what this turn added.
	Nonces, Partials int
	// WithoutNonce and WithoutPartial list the participants that this member's
	// unfinished signatures wait for. A signature waits for partials only once it has all nonces.
	WithoutNonce, WithoutPartial []musig2.PublicKey
}

// Cosign takes this member's turn at a PSBT that MuSig2 wallets pass among
// themselves (BIP-373). It adds a public nonce, adds a partial signature once all
// nonces are there, and finalises once all partials are. name is a [Participant],
// or a musig2 key whose purpose is bitcoin.
//
// Each call shows and confirms the payload as [Member.Approve] does. Secret nonces
// are saved as under [Options.Detach], and a repeated call gives the same bytes.
func (m *Member) Cosign(ctx context.Context, name string, p Payload, options Options) (*Cosigned, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	result, err := m.cosign(ctx, name, p, options)
	if err != nil {
		return nil, classify(err)
	}
	return result, nil
}

func (m *Member) cosign(ctx context.Context, name string, p Payload, options Options) (*Cosigned, error) {
	signer, err := m.cosigner(name)
	if err != nil {
		return nil, err
	}
	reading, err := signer.read(payloadBody(p))
	if err != nil {
		return nil, err
	}
	tx, turns := reading.tx, reading.turns
	if err := confirmCosigning(ctx, Request{Key: cleanName(name), Payload: p}, reading.spend, options); err != nil {
		return nil, err
	}
	result := new(Cosigned)
	err = m.withNonces(fmt.Sprintf("%x %x", signer.secret.PublicKey(), tx.ID()), options, func(book *nonceBook) (err error) {
		if result.Nonces, err = countTurns(turns, book.addNonce); err == nil {
			result.Partials, err = countTurns(turns, book.addPartial)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if result.Output, err = tx.Finish(); err != nil {
		return nil, &Error{Class: BadInput, Err: err}
	}
	return result, result.listMissing(turns)
}

func countTurns(turns []turn, add func(turn) (bool, error)) (count int, err error) {
	for _, t := range turns {
		added, err := add(t)
		if err != nil {
			return 0, err
		}
		if added {
			count++
		}
	}
	return count, nil
}

func confirmCosigning(ctx context.Context, request Request, decoded payload.Payload, options Options) error {
	summary := decoded.Describe()
	request.Summary = &summary
	report(options.Trace.Request, request)
	if err := (&work{decoded: decoded}).checkOverrides(options); err != nil || options.Yes {
		return err
	}
	if options.ConfirmRequest == nil {
		return &Error{Class: BadInput, Err: ErrMustAsk}
	}
	agreed, err := options.ConfirmRequest(ctx, request)
	if err == nil && !agreed {
		err = failf(Refused, "%w, so nothing was added to the PSBT", ErrDeclined)
	}
	return inTime(ctx, err, Wait{For: "an answer"})
}

func (c *Cosigned) listMissing(turns []turn) error {
	packet, err := psbt.Parse([]byte(c.Output.Fields["psbt"]))
	if err != nil {
		return err
	}
	for _, t := range turns {
		if packet.Inputs[t.Input].IsFinal() {
			continue
		}
		_, missing := t.Nonces()
		if c.WithoutNonce = append(c.WithoutNonce, missing...); len(missing) == 0 {
			_, missing = t.Partials()
			c.WithoutPartial = append(c.WithoutPartial, missing...)
		}
	}
	c.WithoutNonce = slices.Compact(musig2.SortKeys(c.WithoutNonce))
	c.WithoutPartial = slices.Compact(musig2.SortKeys(c.WithoutPartial))
	return nil
}
