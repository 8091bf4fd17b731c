package bip373

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/scheme/musig2"
)

// A Progress is a PSBT after one participant's turn.
type Progress struct {
	Output           payload.Output
	Nonces, Partials int
	// These two list the participants that the unfinished signatures wait for.
	WithoutNonce, WithoutPartial [][33]byte
}

// Summary has the warnings for every input that the participant signs.
func (r *Reading) Summary() payload.Summary { return r.spend.Describe() }

// BookName names the [NonceBook] of a participant for this transaction.
func (r *Reading) BookName(c *Cosigner) string {
	return fmt.Sprintf("%x %x", c.secret.PublicKey(), r.tx.ID())
}

// Contribute adds the nonces that the PSBT lacks, and then the partial signatures that it is ready for.
func (r *Reading) Contribute(book *NonceBook) (p Progress, err error) {
	if p.Nonces, err = countTurns(r.turns, book.addNonce); err == nil {
		p.Partials, err = countTurns(r.turns, book.addPartial)
	}
	return p, err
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

// Finish fills in the rest of what Contribute returned, once the book is saved.
func (r *Reading) Finish(p *Progress) (err error) {
	if p.Output, err = r.tx.Finish(); err != nil {
		return fault.BadInput.Wrap(err)
	}
	packet, err := psbt.Parse([]byte(p.Output.Fields["psbt"]))
	if err != nil {
		return err
	}
	var withoutNonce, withoutPartial []musig2.PublicKey
	for _, t := range r.turns {
		if packet.Inputs[t.Input].IsFinal() {
			continue
		}
		_, missing := t.Nonces()
		if withoutNonce = append(withoutNonce, missing...); len(missing) == 0 {
			_, missing = t.Partials()
			withoutPartial = append(withoutPartial, missing...)
		}
	}
	p.WithoutNonce, p.WithoutPartial = distinct(withoutNonce), distinct(withoutPartial)
	return nil
}

func distinct(keys []musig2.PublicKey) (list [][33]byte) {
	for _, key := range slices.Compact(musig2.SortKeys(keys)) {
		list = append(list, key)
	}
	return list
}
