package member

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/member/internal/vault"
	"github.com/tutti/tutti/relay"
)

const (
	kindSuccession = "succession"
	maxSuccessions = 256
)

// An epoch is what all members of a key must agree on, for one set of shares.
type epoch struct {
	_          struct{} `cbor:",toarray"`
	Roster     roster
	Number     uint64
	Transcript [32]byte
	PublicKey  []byte
}

func (k *keyRecord) epoch() epoch {
	return epoch{Roster: k.Roster, Number: k.Epoch, Transcript: k.Transcript, PublicKey: k.PublicKey}
}

// confirmation is what each party signs once it has stored its share.
func (e epoch) confirmation() []byte {
	sum := transcript.Sum("tutti/key/confirmation",
		e.Roster.digest(), transcript.Int(int(e.Number)), e.Transcript[:], e.PublicKey)
	return sum[:]
}

func (e epoch) attempt() instant {
	if e.Roster.Offer.Source == nil {
		return 0
	}
	return e.Roster.Offer.Source.Attempt
}

// compare is the one order in which all members rank epochs, so that they settle on the same.
func (e epoch) compare(other epoch) int {
	return cmp.Or(cmp.Compare(e.Number, other.Number), cmp.Compare(e.attempt(), other.attempt()), bytes.Compare(e.Transcript[:], other.Transcript[:]))
}

// supersedes reports whether a certificate for e rules old out: it ranks higher,
// and enough of old's members to sign have vouched for it as dealers.
func (e epoch) supersedes(old epoch) bool {
	vouching := slices.DeleteFunc(e.Roster.parties(), func(s seat) bool { return s.Dealer == 0 || old.Roster.index(s.Identity) < 0 })
	return bytes.Equal(e.PublicKey, old.PublicKey) && e.compare(old) > 0 && len(vouching) >= old.Roster.Offer.Threshold
}

// certificate picks every party's confirmation out of some envelopes, or returns nil.
func (e epoch) certificate(channel *ceremony.Channel, envelopes [][]byte) [][]byte {
	want, parties := e.confirmation(), e.Roster.parties()
	found := make([][]byte, len(parties))
	for _, envelope := range envelopes {
		if letter, err := channel.Open(envelope); err == nil && letter.Kind == kindConfirmation && bytes.Equal(letter.Body, want) {
			if party := e.Roster.party(letter.From); party >= 0 {
				found[party] = envelope
			}
		}
	}
	if slices.ContainsFunc(found, func(envelope []byte) bool { return envelope == nil }) {
		return nil
	}
	return found
}

// all lists every epoch that a stored record holds, its own first.
func (k *keyRecord) all() []*keyRecord { return append([]*keyRecord{k}, k.Others...) }

// merge adds an epoch to a stored record. The highest certified epoch leads. A
// share goes only when a certificate rules it out, so the highest certified
// epoch is always held whole.
func merge(stored, added *keyRecord) *keyRecord {
	epochs := []*keyRecord{new(*added)}
	for _, held := range stored.all() {
		if held.Transcript != added.Transcript {
			epochs = append(epochs, new(*held))
		} else if held.certified() {
			epochs[0] = new(*held)
		}
	}
	slices.SortFunc(epochs, func(a, b *keyRecord) int { return b.epoch().compare(a.epoch()) })
	lead := epochs[max(slices.IndexFunc(epochs, (*keyRecord).certified), 0)]
	used := usedModuli(append(stored.all(), added)...).list()
	var others []*keyRecord
	for _, other := range epochs {
		if other != lead && (!lead.certified() || !lead.epoch().supersedes(other.epoch())) {
			other.Others, other.Successions, other.Used = nil, nil, nil
			others = append(others, other)
		}
	}
	lead.Others, lead.Successions, lead.Used = others, stored.Successions, used
	return lead
}

// A succession tells the members of an old epoch, on their own channel, that it has ended.
type succession struct {
	_           struct{} `cbor:",toarray"`
	Next        epoch
	Secret      [16]byte // of the channel that the certificate was signed on
	Certificate [][]byte
}

func (k *keyRecord) successionChannel() *ceremony.Channel {
	return k.channel().Sub([]byte(kindSuccession))
}

// mayConfirm holds a member to one line of epochs. Had it confirmed a higher one
// before, that one's late certificate could undo this one.
func (k *keyRecord) mayConfirm(next *keyRecord, self ceremony.ID) bool {
	if from := next.Roster.Offer.Source; from.renews() && next.own(self).Dealer > 0 && from.Parent != k.Transcript {
		return false
	}
	return !k.certified() || !slices.ContainsFunc(k.all(), func(held *keyRecord) bool { return held.epoch().compare(next.epoch()) > 0 })
}

func errOvertaken(key string) error {
	return failf(Refused, "this member has since confirmed a later refresh or reshare of %s; start again", key)
}

// store adds an epoch to the vault, and returns the key's whole record.
func (m *Member) store(k *keyRecord) (result *keyRecord, err error) {
	err = vault.Update(m.vault, vault.Keys, k.Name, func(stored *keyRecord) (*keyRecord, error) {
		if stored == nil {
			result = k
			return k, nil
		}
		if !bytes.Equal(stored.PublicKey, k.PublicKey) || !mayBecome(stored.Roster.Offer.Scheme, k.Roster.Offer.Scheme) {
			return nil, failf(Refused, "%w %q", ErrNameTaken, k.Name)
		}
		if !k.certified() && !stored.mayConfirm(k, m.Identity()) {
			return nil, errOvertaken(k.Name)
		}
		for _, old := range stored.all() {
			if k.certified() && k.epoch().supersedes(old.epoch()) && len(old.Share) > 0 {
				body := wire.Marshal(succession{Next: k.epoch(), Secret: k.Invite.Secret, Certificate: k.Certificate})
				channel := old.successionChannel()
				stored.Successions = append(stored.Successions, parcel{Topic: channel.Topic(), Envelope: channel.Seal(m.identity, kindSuccession, nil, body)})
			}
		}
		stored.Successions = stored.Successions[max(len(stored.Successions)-maxSuccessions, 0):]
		result = merge(stored, k)
		return result, nil
	})
	return result, err
}

func (k *keyRecord) withCertificate(certificate [][]byte) *keyRecord {
	certified := *k
	certified.Certificate, certified.Sent = certificate, nil
	return &certified
}

func readTopic(ctx context.Context, connection relay.Relay, channel *ceremony.Channel) (envelopes [][]byte, err error) {
	inbox, err := connection.Subscribe(ctx, channel.Topic())
	if err != nil {
		return nil, err
	}
	defer closeInbox(inbox)
	err = inbox.Drain(ctx, func(envelope []byte) {
		if len(envelope) <= 1<<20 {
			envelopes = append(envelopes, envelope)
		}
	})
	return envelopes, err
}

// successor returns the highest certified epoch that the relay shows to have replaced k's.
func (k *keyRecord) successor(ctx context.Context, connection relay.Relay) (next *succession, err error) {
	envelopes, err := readTopic(ctx, connection, k.successionChannel())
	for _, envelope := range envelopes {
		letter, err := k.successionChannel().Open(envelope)
		s := new(succession)
		if err != nil || wire.Unmarshal(letter.Body, s) != nil || s.Next.Roster.check() != nil || !s.Next.supersedes(k.epoch()) {
			continue
		}
		s.Certificate = s.Next.certificate(ceremony.NewChannel(s.Secret[:]), s.Certificate)
		if s.Certificate != nil && (next == nil || s.Next.compare(next.Next) > 0) {
			next = s
		}
	}
	return next, err
}

// settle certifies whatever has been confirmed since this member last looked,
// and refuses a share that the group has left behind.
func (m *Member) settle(ctx context.Context, connection relay.Relay, k *keyRecord) (*keyRecord, error) {
	next, err := k.successor(ctx, connection)
	if err != nil {
		return nil, err
	}
	for _, waiting := range k.Others {
		if waiting.certified() {
			continue
		}
		envelopes, err := readTopic(ctx, connection, waiting.Invite.channel())
		if err != nil {
			return nil, err
		}
		if next != nil {
			envelopes = append(envelopes, next.Certificate...)
		}
		if certificate := waiting.epoch().certificate(waiting.Invite.channel(), envelopes); certificate != nil {
			if k, err = m.store(waiting.withCertificate(certificate)); err != nil {
				return nil, err
			}
			return m.settle(ctx, connection, k)
		}
	}
	return k, k.checkCurrent(m.Identity(), next)
}

func (k *keyRecord) checkCurrent(self ceremony.ID, next *succession) error {
	name := k.own(self).Name
	switch {
	case len(k.Share) == 0:
		return failf(Refused, "%s left the group of %s at epoch %d, and holds no share", name, k.Name, k.Epoch)
	case next == nil:
		return nil
	}
	stale := &OutdatedError{Key: k.Name, Member: name, Epoch: k.Epoch, GroupEpoch: next.Next.Number, Removed: next.Next.Roster.index(self) < 0}
	return &Error{Class: Refused, Err: stale}
}

// republish puts on the relay what a member who missed it has no other way to get.
func (k *keyRecord) republish(ctx context.Context, connection relay.Relay) error {
	var parcels []parcel
	for _, held := range k.all() {
		for _, envelope := range held.Certificate {
			parcels = append(parcels, parcel{Topic: held.Invite.channel().Topic(), Envelope: envelope})
		}
	}
	for _, p := range append(parcels, k.Successions...) {
		if err := connection.Publish(ctx, p.Topic, p.Envelope); err != nil {
			return err
		}
	}
	return nil
}
