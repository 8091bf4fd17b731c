package member

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/member/internal/vault"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/relay"
)

var errChangedPayload = errors.New("the request's payload is not the one that was announced")

// A Signature is the group's result. It was verified before it was returned.
type Signature struct {
	Scheme    string
	Curve     curve.Name
	PublicKey []byte
	// Message is empty for a [Digest].
	Message []byte
	// Bytes is r ‖ s for ECDSA, with low s.
	Bytes []byte
	// ECDSA is nil for the Schnorr schemes.
	ECDSA *ECDSADetails

	// More holds the further signatures of a payload that needs several.
	More []*Signature
	// Output is the finished payload, or nil for a message.
	Output *payload.Output
}

// all returns every signature's bytes in a row.
func (s *Signature) all() []byte {
	all := bytes.Clone(s.Bytes)
	for _, more := range s.More {
		all = append(all, more.Bytes...)
	}
	return all
}

// ECDSADetails is what the users of an ECDSA signature need beside r and s.
type ECDSADetails struct {
	Digest     [32]byte
	RecoveryID byte
	DER        []byte
}

// checkDetach refuses to save a run whose secrets must never reach a disk.
func (k *keyRecord) checkDetach(options Options) error {
	if scheme := k.Roster.Offer.Scheme; options.Detach && scheme == schemeDKLs {
		return failf(BadInput, "%s keeps the secrets of a signature in memory only, so %w", scheme, ErrCannotDetach)
	}
	return nil
}

// Sign asks the group to sign a payload with the named key, and counts as this
// member's approval.
func (m *Member) Sign(ctx context.Context, key string, p Payload, options Options) (*Signature, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	signature, err := m.sign(ctx, key, payloadBody(p), options)
	if err != nil {
		return nil, classify(err)
	}
	return signature, nil
}

func (m *Member) sign(ctx context.Context, key string, body payloadBody, options Options) (*Signature, error) {
	k, connection, err := m.openKey(ctx, key, options)
	if err != nil {
		return nil, err
	}
	defer closeRelay(connection)
	r := m.newRequest(body, instantOf(options.expiry(ctx)))
	if r.work, err = m.admit(k, body); err != nil {
		return nil, err
	}
	if err := cmp.Or(k.checkDetach(options), m.checkBans(k, m.Identity()), r.work.checkOverrides(options)); err != nil {
		return nil, err
	}
	release, err := m.vault.Claim(vault.Tasks, r.id().String())
	if err != nil {
		return nil, err
	}
	defer release()
	t, err := m.newSigningTask(Signing, k, r, connection, options)
	if err != nil {
		return nil, err
	}
	t.post(k.channel(), kindAnnouncement, nil, wire.Marshal(r.Announcement))
	t.afterPublish = func() { report(options.Trace.Request, r.describe(k)) }
	return t.sign(ctx, k, r)
}

func (m *Member) newSigningTask(kind TaskKind, k *keyRecord, r *request, connection relay.Relay, options Options) (*task, error) {
	t, err := m.newTask(taskRecord{
		ID: r.id(), Kind: kind, Key: k.Name, Via: []byte(connection.Address()), Expires: r.Announcement.Expires, Epoch: k.Transcript,
	}, options)
	if err != nil {
		return nil, err
	}
	t.relay, t.channel = connection, k.requestChannel(r.id())
	return t, nil
}

// sign takes part in the run for a request that this member has approved.
func (t *task) sign(ctx context.Context, k *keyRecord, r *request) (*Signature, error) {
	s, err := newSigner(t, k, r)
	if err == nil {
		err = s.open()
	}
	if err != nil {
		return nil, err
	}
	if t.options.Detach {
		// The payload is large and never changes, so it stays out of the checkpoints.
		// The task's record goes first: it is what gets a payload removed again.
		err := t.storeRecord()
		if err == nil {
			err = t.member.vault.Put(vault.Payloads, r.id().String(), r)
		}
		if err != nil {
			return nil, t.fail(ctx, err)
		}
	}
	result, err := t.run(ctx)
	if err != nil {
		return nil, err
	}
	return result.Signature, nil
}
