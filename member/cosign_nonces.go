package member

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/bip373"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/internal/crypto/secnonce"
	"github.com/tutti/tutti/member/internal/onetime"
	"github.com/tutti/tutti/member/internal/vault"
	"github.com/tutti/tutti/scheme/musig2"
)

// nonceLifetime is how long after its last use a transaction's nonces are kept.
const nonceLifetime = 30 * 24 * time.Hour

// A nonceRecord holds one key's nonces for one transaction, under a one-time key.
type nonceRecord struct {
	Name    string     `cbor:"1,keyasint"`
	Saved   savedState `cbor:"2,keyasint"`
	Expires int64      `cbor:"3,keyasint"` // Unix seconds
}

// A savedNonce has its secret until an attempt to sign, and then the result, if any.
type savedNonce struct {
	Binding [32]byte             `cbor:"1,keyasint"`
	Public  musig2.PublicNonce   `cbor:"2,keyasint"`
	Secret  *[secnonce.Size]byte `cbor:"3,keyasint,omitempty"`
	// Round is the hash of all the nonces with which Partial was made.
	Round   [32]byte        `cbor:"4,keyasint"`
	Partial *musig2.Partial `cbor:"5,keyasint,omitempty"`
}

// A nonceBook is an opened nonceRecord.
type nonceBook struct {
	record  nonceRecord
	guard   *onetime.Guard
	nonces  []*savedNonce
	changed bool
	// lost says why earlier nonces no longer open.
	lost error
}

// withNonces runs use, and saves what it has done even if it fails, since any
// attempt spends a nonce. Only after nil is returned may a result of use leave.
func (m *Member) withNonces(name string, options Options, use func(*nonceBook) error) error {
	options.SurviveReboot = false
	m.dropExpiredNonces(options)
	return m.vault.Holding(vault.Nonces, name, func() error {
		book, err := m.openNonces(name, options)
		if err != nil {
			return err
		}
		defer book.erase()
		if err = use(book); !book.changed {
			return err
		}
		state := wire.Marshal(book.nonces)
		defer clear(state)
		saveErr := book.guard.Replace(state, nonceLifetime, func(copies [][]byte) error {
			book.record.Saved.Copies, book.record.Expires = copies, time.Now().Add(nonceLifetime).Unix()
			return m.vault.Put(vault.Nonces, name, book.record)
		})
		if errors.Is(saveErr, onetime.ErrStale) || errors.Is(saveErr, onetime.ErrGone) {
			return failf(Refused, "nothing was signed, because the saved nonce cannot be used: %w", saveErr)
		}
		return errors.Join(err, saveErr)
	})
}

// openNonces starts an empty book, under a new key, where the old one is lost.
func (m *Member) openNonces(name string, options Options) (*nonceBook, error) {
	book := new(nonceBook)
	err := m.vault.Get(vault.Nonces, name, &book.record)
	if err == nil {
		err = m.unseal(book, options)
	}
	switch {
	case errors.Is(err, onetime.ErrGone) || errors.Is(err, onetime.ErrStale):
		book.lost = err
	case !errors.Is(err, vault.ErrNotFound):
		return book, err
	}
	book.record = nonceRecord{Name: name}
	book.record.Saved, book.guard, err = m.newOneTimeKey(options)
	return book, err
}

func (m *Member) unseal(book *nonceBook, options Options) (err error) {
	if book.guard, err = m.findOneTimeKey(book.record.Saved, nonceLifetime, options); err != nil {
		return err
	}
	state, err := book.guard.Open(book.record.Saved.Copies)
	defer clear(state)
	if err == nil && (wire.Unmarshal(state, &book.nonces) != nil || slices.Contains(book.nonces, nil)) {
		err = fmt.Errorf("%w: saved nonces", ErrDamaged)
	}
	return err
}

// dropExpiredNonces only tidies, so what it cannot remove stays for the next call.
func (m *Member) dropExpiredNonces(options Options) {
	records, _ := vault.All[nonceRecord](m.vault, vault.Nonces)
	for _, record := range records {
		if time.Now().Unix() < record.Expires {
			continue
		}
		_ = m.vault.Holding(vault.Nonces, record.Name, func() error {
			book, err := m.openNonces(record.Name, options)
			if err != nil || time.Now().Unix() < book.record.Expires {
				return err
			}
			book.erase()
			return errors.Join(book.guard.Destroy(), m.vault.Delete(vault.Nonces, record.Name))
		})
	}
}

func (b *nonceBook) erase() {
	for _, n := range b.nonces {
		if n.Secret != nil {
			clear(n.Secret[:])
		}
	}
}

// A turn is one participant's part in one signature.
type turn struct {
	*bip373.Session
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

func (b *nonceBook) find(t turn, fits func(*savedNonce) bool) *savedNonce {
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
func (b *nonceBook) addNonce(t turn) (bool, error) {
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
		b.nonces, b.changed = append(b.nonces, n), true
	}
	t.SetNonce(own, n.Public)
	return true, nil
}

// addPartial signs once all nonces are there. It reports whether it added a partial.
func (b *nonceBook) addPartial(t turn) (bool, error) {
	own := t.secret.PublicKey()
	if _, present := t.Partial(own); present {
		return false, nil
	}
	public, _ := t.Nonce(own)
	n := b.find(t, func(n *savedNonce) bool { return n.Public == public })
	nonces, missing := t.Nonces()
	switch {
	case n == nil && b.lost != nil:
		return false, t.refuse("this member's nonce cannot sign: %w, as after a reboot or in a restored home", b.lost)
	case n == nil:
		return false, t.refuse("this home did not make that nonce of %x for this transaction, sighash and key", own)
	case len(missing) > 0:
		return false, nil
	case n.Secret != nil:
		b.changed = true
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
	return failf(Refused, "%w; %w", psbt.InMuSig2PubNonce.Errorf(t.Input, format, args...), ErrStartOver)
}
