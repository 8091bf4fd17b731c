package member

import (
	"context"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/wire"
)

// A signer is the activity of signing one request. Where all members must sign,
// it is one run. Otherwise the requester picks a quorum, and another if that fails.
type signer struct {
	runner[signing]
	key              *keyRecord
	holding          *holding
	request          *request
	self             int
	publicKey, tweak []byte

	quorum    quorumState
	heard     quorumLetters
	signature []byte
}

type signerState struct {
	Run       []byte      `cbor:"1,keyasint"`
	Signature []byte      `cbor:"2,keyasint"`
	Quorum    quorumState `cbor:"3,keyasint"`
}

func newSigner(t *task, k *keyRecord, r *request) (*signer, error) {
	digest := r.digest()
	s := &signer{
		key: k, request: r, self: k.Roster.index(t.member.Identity()),
		quorum: quorumState{Strikes: map[int]int{}}, heard: quorumLetters{detached: map[int]bool{}},
		runner: runner[signing]{task: t, channel: t.channel, members: k.Roster.members(), terms: []ceremony.Term{
			{Name: "roster", Value: k.Roster.digest()},
			{Name: "epoch of the key", Value: wire.Marshal([]any{k.Epoch, k.Transcript})},
			{Name: "request", Value: digest[:]},
			{Name: "derivation path", Value: wire.Marshal(r.Payload.Path)},
		}},
	}
	var err error
	if s.holding, err = k.open(); err != nil {
		return nil, err
	}
	if s.publicKey, s.tweak, err = s.holding.child(r.Payload.Path); err != nil {
		return nil, err
	}
	var everyone []int
	for member := range k.Roster.Seats {
		everyone = append(everyone, member)
	}
	s.newProtocol = func() (signing, error) { return s.holding.signing(everyone, s.tweak, r.Payload.Data), nil }
	t.activity = s
	if t.record.Kind == Signing {
		// Sealing is deterministic, so these are the same bytes on every resume.
		t.enclosure = func() []byte { return t.channel.Seal(t.member.identity, kindPayload, nil, wire.Marshal(r.Payload)) }
	}
	return s, nil
}

// open sends this member's yes.
func (s *signer) open() error {
	if !s.choosesQuorum() {
		return s.start()
	}
	if s.self != s.requester() {
		var detached []byte
		if s.task.options.Detach {
			detached = []byte{1}
		}
		s.task.post(s.task.channel, kindApproval, nil, detached)
	}
	return nil
}

func (s *signer) load(saved []byte) error {
	var state signerState
	if err := wire.Unmarshal(saved, &state); err != nil {
		return err
	}
	defer clear(state.Run)
	if len(state.Signature) > 0 {
		s.signature = state.Signature
	}
	s.quorum = state.Quorum
	s.task.blame = s.blame()
	if s.quorum.Attempt.Number > 0 {
		s.enter(s.quorum.Attempt)
	}
	return s.resume(state.Run)
}

func (s *signer) save() ([]byte, error) {
	if s.quorum.Failed || s.signature != nil {
		s.discard()
		s.run = nil
	}
	run, err := s.runner.save()
	defer clear(run)
	return wire.Marshal(signerState{Run: run, Signature: s.signature, Quorum: s.quorum}), err
}

func (s *signer) receive(letter ceremony.Letter, _ []byte) error {
	if s.signature != nil {
		return nil
	}
	if _, err := s.request.isPayload(s.key, letter); err != nil {
		return err
	}
	if s.choosesQuorum() {
		s.hearQuorum(letter)
	}
	if s.quorum.Failed || s.signature != nil {
		return nil
	}
	_, err := s.runner.receive(letter)
	s.observeRun()
	if err != nil && s.choosesQuorum() {
		return s.setBack(err)
	}
	return err
}

func (s *signer) observeRun() {
	if s.run == nil {
		return
	}
	for party, member := range s.members {
		if member.Identity == s.task.member.Identity() && !s.run.Needs(party) {
			s.task.record.MayBeSigned = true
		}
	}
	if s.run.Done() {
		s.succeed(s.protocol.Signature())
	}
}

// succeed shares the result with members who approved but were not chosen.
func (s *signer) succeed(signature []byte) {
	s.signature = signature
	if s.choosesQuorum() && !s.task.expired() {
		s.task.post(s.task.channel, kindDone, nil, signature)
	}
}

func (s *signer) advance(context.Context) (bool, error) {
	switch {
	case !s.choosesQuorum():
	case s.self == s.requester():
		return s.direct()
	case s.task.blame != nil && s.isOut(s.requester()):
		return false, s.task.blame
	case s.heard.latest.Number > s.quorum.Attempt.Number:
		return true, s.begin(s.heard.latest)
	}
	return false, nil
}

func (s *signer) commit() error { return nil }

func (s *signer) needs(from sender) (string, bool) {
	member := s.key.Roster.index(from.identity)
	if member < 0 || member == s.self || from.task != s.task.record.ID {
		return "", false
	}
	name := s.key.Roster.Seats[member].Name
	switch {
	case !s.choosesQuorum():
		return name, s.running() && s.run.Needs(member)
	case s.task.blame != nil:
		return name, false // advance ends the task, with the culprits' names
	case s.self == s.requester():
		return name, s.isHopeless()
	}
	return name, member == s.requester()
}

func (s *signer) waiting() Wait {
	switch {
	case s.signature != nil:
		return Wait{For: "the relay"}
	case s.choosesQuorum():
		return s.waitingForQuorum()
	case s.running() && !s.run.Started():
		return waitFor(s.missing(), "approve")
	}
	return waitFor(s.missing(), "take the next step")
}

func (s *signer) result() *Result {
	if s.signature == nil {
		return nil
	}
	return &Result{Signature: &Signature{
		Scheme: s.key.Roster.Offer.Scheme, PublicKey: s.publicKey, Message: s.request.Payload.Data, Bytes: s.signature,
	}}
}
