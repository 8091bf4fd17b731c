package member

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/wire"
	"github.com/tutti/tutti/member/internal/vault"
	"github.com/tutti/tutti/relay"
)

var errChangedPayload = errors.New("the request's payload is not the one that was announced")

// A Signature is the group's result. It was verified before it was returned.
type Signature struct {
	Scheme    string
	PublicKey []byte
	Message   []byte
	Bytes     []byte
}

// Sign asks the group to sign a payload with the named key, and counts as this
// member's approval.
func (m *Member) Sign(ctx context.Context, key string, payload Payload, options Options) (*Signature, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	signature, err := m.sign(ctx, key, payloadBody(payload), options)
	if err != nil {
		return nil, classify(err)
	}
	return signature, nil
}

func (m *Member) sign(ctx context.Context, key string, payload payloadBody, options Options) (*Signature, error) {
	k, err := m.usableKey(ctx, key, options)
	if err == nil {
		err = k.admit(payload)
	}
	if err != nil {
		return nil, err
	}
	connection, err := m.openKey(ctx, k, options)
	if err != nil {
		return nil, err
	}
	defer closeRelay(connection)

	r := &request{From: m.Identity(), Payload: payload, Announcement: announcement{
		Created: instantOf(time.Now()), Expires: instantOf(options.expiry(ctx)), Payload: sha256.Sum256(wire.Marshal(payload)),
	}}
	rand.Read(r.Announcement.Fresh[:])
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
		ID: r.id(), Kind: kind, Key: k.Name, Via: []byte(connection.Address()), Expires: r.Announcement.Expires,
	}, options)
	if err != nil {
		return nil, err
	}
	t.relay, t.channel = connection, k.requestChannel(r.id())
	return t, nil
}

// sign takes part in the run for a request that this member has approved.
func (t *task) sign(ctx context.Context, k *keyRecord, r *request) (*Signature, error) {
	if err := newSigner(t, k, r).start(); err != nil {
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

// A signer is the activity of signing one request.
type signer struct {
	runner[signing]
	key       *keyRecord
	request   *request
	signature []byte
}

type signerState struct {
	Run       []byte `cbor:"1,keyasint"`
	Signature []byte `cbor:"2,keyasint"`
}

func newSigner(t *task, k *keyRecord, r *request) *signer {
	digest := r.digest()
	s := &signer{key: k, request: r, runner: runner[signing]{
		task: t, members: k.Roster.members(),
		terms: []ceremony.Term{
			{Name: "roster", Value: k.Roster.digest()},
			{Name: "epoch of the key", Value: wire.Marshal([]any{k.Epoch, k.Transcript})},
			{Name: "request", Value: digest[:]},
		},
		newProtocol: func() (signing, error) { return k.signing(r.Payload.Data) },
	}}
	t.activity = s
	if t.record.Kind == Signing {
		// Sealing is deterministic, so these are the same bytes on every resume.
		t.enclosure = func() []byte { return t.channel.Seal(t.member.identity, kindPayload, nil, wire.Marshal(r.Payload)) }
	}
	return s
}

func (s *signer) load(saved []byte) error {
	var state signerState
	if err := wire.Unmarshal(saved, &state); err != nil {
		return err
	}
	defer clear(state.Run)
	s.signature = state.Signature
	return s.resume(state.Run)
}

func (s *signer) save() ([]byte, error) {
	run, err := s.runner.save()
	defer clear(run)
	return wire.Marshal(signerState{Run: run, Signature: s.signature}), err
}

func (s *signer) receive(letter ceremony.Letter, _ []byte) error {
	if _, err := s.request.isPayload(s.key, letter); err != nil && s.running() {
		return err
	}
	finished, err := s.runner.receive(letter)
	if s.run != nil && !s.run.Needs(s.key.Roster.index(s.task.member.Identity())) {
		s.task.record.MayBeSigned = true
	}
	if finished {
		s.signature = s.protocol.Signature()
	}
	return err
}

func (s *signer) advance(context.Context) (bool, error) { return false, nil }

func (s *signer) commit() error { return nil }

func (s *signer) needs(from sender) (string, bool) {
	party := s.key.Roster.index(from.identity)
	if party < 0 || !s.running() || !s.run.Needs(party) {
		return "", false
	}
	return s.members[party].Name, true
}

func (s *signer) waiting() Wait {
	switch {
	case !s.running():
		return Wait{For: "the relay"}
	case !s.run.Started():
		return waitFor(s.missing(), "approve")
	}
	return waitFor(s.missing(), "take the next step")
}

func (s *signer) result() *Result {
	if len(s.signature) == 0 {
		return nil
	}
	return &Result{Signature: &Signature{
		Scheme: s.key.Roster.Offer.Scheme, PublicKey: s.key.PublicKey, Message: s.request.Payload.Data, Bytes: s.signature,
	}}
}
