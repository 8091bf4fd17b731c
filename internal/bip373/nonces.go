package bip373

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/internal/crypto/secnonce"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/scheme/musig2"
)

// ErrStartOver marks a refusal after which a PSBT's nonces are of no use.
var ErrStartOver = errors.New("start again from the PSBT without nonces")

// A savedNonce has its secret until an attempt to sign, and then the result, if any.
type savedNonce struct {
	Binding [32]byte             `cbor:"1,keyasint"`
	Public  musig2.PublicNonce   `cbor:"2,keyasint"`
	Secret  *[secnonce.Size]byte `cbor:"3,keyasint,omitempty"`
	// Round is the hash of all the nonces with which Partial was made.
	Round   [32]byte        `cbor:"4,keyasint"`
	Partial *musig2.Partial `cbor:"5,keyasint,omitempty"`
}

// A NonceBook has one key's nonces for one transaction. Its owner keeps it under a one-time key.
type NonceBook struct {
	nonces []*savedNonce
	// Changed means that the book must be saved before any result leaves.
	Changed bool
	// Lost says why an earlier book no longer opens.
	Lost error
}

// Marshal returns the secret nonces in the clear.
func (b *NonceBook) Marshal(permit custody.Permit) []byte {
	permit.Require()
	return wire.Marshal(b.nonces)
}

// Unmarshal takes what Marshal returned.
func (b *NonceBook) Unmarshal(permit custody.Permit, state []byte) error {
	permit.Require()
	if wire.Unmarshal(state, &b.nonces) != nil || slices.Contains(b.nonces, nil) {
		b.nonces = nil
		return wire.ErrMalformed
	}
	return nil
}

// Erase overwrites the secrets.
func (b *NonceBook) Erase() {
	for _, n := range b.nonces {
		if n.Secret != nil {
			clear(n.Secret[:])
		}
	}
}

// A turn is one participant's part in one signature.
type turn struct {
	*Session
	secret *musig2.SecretKey
}

// binding covers all that a nonce may sign. Its book fixes the transaction.
func (t turn) binding() [32]byte {
	return sha256.Sum256(wire.Marshal([]any{t.Input, t.LeafHash, t.Sighash, t.Key.Plain(), t.Key.Signers(), t.secret.PublicKey()}))
}

// roundWith hashes the session's nonces, with own in this participant's place.
func (t turn) roundWith(own musig2.PublicNonce) [32]byte {
	nonces, _ := t.Nonces()
	for i, participant := range t.Key.Signers() {
		if participant == t.secret.PublicKey() {
			nonces[i] = own
		}
	}
	return sha256.Sum256(wire.Marshal(nonces))
}

func (b *NonceBook) find(t turn, fits func(*savedNonce) bool) *savedNonce {
	binding := t.binding()
	for _, n := range slices.Backward(b.nonces) {
		if n.Binding == binding && fits(n) {
			return n
		}
	}
	return nil
}

// addNonce repeats the nonce that has signed with these very others, or else one
// that has not signed. It reports whether the PSBT lacked one.
func (b *NonceBook) addNonce(t turn) (bool, error) {
	own := t.secret.PublicKey()
	if _, present := t.Nonce(own); present {
		return false, nil
	}
	n := b.find(t, func(n *savedNonce) bool { return n.Partial != nil && n.Round == t.roundWith(n.Public) })
	if n == nil {
		n = b.find(t, func(n *savedNonce) bool { return n.Secret != nil })
	}
	if n == nil {
		n = &savedNonce{Binding: t.binding()}
		handle, public, err := musig2.GenerateNonce(rand.Reader, own, musig2.NonceInputs{
			SecretKey: t.secret, AggregateKey: t.Key.XOnly(), Message: t.Sighash, Extra: n.Binding[:],
		})
		if err != nil {
			return false, err
		}
		secret, _ := secnonce.Export((*secnonce.Handle)(handle)) // it is new, so it is unspent
		n.Public, n.Secret = public, &secret
		b.nonces, b.Changed = append(b.nonces, n), true
	}
	t.SetNonce(own, n.Public)
	return true, nil
}

// addPartial signs once all nonces are there. It reports whether it added a partial.
func (b *NonceBook) addPartial(t turn) (bool, error) {
	own := t.secret.PublicKey()
	if _, present := t.Partial(own); present {
		return false, nil
	}
	public, _ := t.Nonce(own)
	n := b.find(t, func(n *savedNonce) bool { return n.Public == public })
	nonces, missing := t.Nonces()
	switch {
	case n == nil && b.Lost != nil:
		return false, t.refuse("this member's nonce cannot sign: %w, as after a reboot or in a restored home", b.Lost)
	case n == nil:
		return false, t.refuse("this home did not make that nonce of %x for this transaction, sighash and key", own)
	case len(missing) > 0:
		return false, nil
	case n.Secret != nil:
		b.Changed = true
		if err := n.sign(t, nonces); err != nil {
			return false, err
		}
	case n.Partial == nil || n.Round != t.roundWith(public):
		return false, t.refuse("this member's nonce has already signed with other nonces, and a second partial signature would reveal its key")
	}
	t.SetPartial(own, *n.Partial)
	return true, nil
}

func (n *savedNonce) sign(t turn, nonces []musig2.PublicNonce) error {
	handle := (*musig2.SecretNonce)(secnonce.Import(*n.Secret))
	clear(n.Secret[:])
	n.Secret = nil
	round, err := musig2.NewSession(t.Key, nonces, t.Sighash)
	if err != nil {
		return err
	}
	partial, err := round.Sign(handle, t.secret)
	if err == nil {
		n.Round, n.Partial = t.roundWith(n.Public), &partial
	}
	return err
}

func (t turn) refuse(format string, args ...any) error {
	return fault.Refused.Errorf("%w; %w", psbt.InMuSig2PubNonce.Errorf(t.Input, format, args...), ErrStartOver)
}

// A Progress is a PSBT after one participant's turn.
type Progress struct {
	Output           payload.Output
	Nonces, Partials int
	// These two list the participants that the unfinished signatures wait for.
	WithoutNonce, WithoutPartial [][33]byte
}

// Payload describes the PSBT, with the warnings for every input that the participant signs.
func (r *Reading) Payload() payload.Payload { return r.spend }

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
