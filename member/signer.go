package member

import (
	"cmp"
	"context"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/relay"
)

// A signer is the activity of signing one request. Where all members must sign,
// it is one run. Otherwise the requester picks a quorum, and another if that fails.
type signer struct {
	runner[ceremony.Protocol]
	key      *keyRecord
	holding  *holding
	request  *request
	self     int
	signings []signing // one for each job
	banned   []int

	quorum    quorumState
	heard     quorumLetters
	signature *Signature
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
		quorum: quorumState{Strikes: map[int]int{}}, heard: quorumLetters{detached: map[int]bool{}, shuns: map[[2]int]bool{}},
		runner: runner[ceremony.Protocol]{task: t, channel: t.channel, members: k.Roster.members(), terms: []ceremony.Term{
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
	if err = s.holding.addModuli(k.Moduli, t.member.guard(k)); err != nil {
		return nil, err
	}
	if r.work == nil {
		if r.work, err = t.member.admit(k, r.Payload); err != nil {
			return nil, err
		}
	}
	if err = s.readBans(); err != nil {
		return nil, err
	}
	s.signWith(s.everyone())
	if size := s.largestLetter(); size > relay.MaxEnvelopeSize-1<<20 {
		return nil, failf(BadInput, "%d signatures at once would take messages of %d MiB; split the payload", len(r.work.jobs), size>>20)
	}
	t.activity = s
	if t.record.Kind == Signing {
		// Sealing is deterministic, so these are the same bytes on every resume.
		t.enclosure = func() []byte { return t.channel.Seal(t.member.identity, kindPayload, nil, wire.Marshal(r.Payload)) }
	}
	return s, nil
}

// signWith has the next run make all of the payload's signatures side by side.
func (s *signer) signWith(signers []int) {
	s.newProtocol = func() (ceremony.Protocol, error) {
		s.signings = nil
		var parts []ceremony.Protocol
		for _, j := range s.request.work.jobs {
			part := s.holding.signing(signers, j)
			s.signings, parts = append(s.signings, part), append(parts, part)
		}
		return ceremony.Batch(parts[0], parts[1:]...), nil
	}
}

// largestLetter estimates what a batch sends in an honest run.
func (s *signer) largestLetter() int {
	perPeer := map[string]int{schemeDKLs: 50_000, schemeCGGMP: 16_000, schemeLindell: 8_000}[s.holding.scheme.name]
	return len(s.request.work.jobs) * (s.key.Roster.Offer.Threshold - 1) * perPeer
}

func (s *signer) everyone() (members []int) {
	for member := range s.key.Roster.Seats {
		members = append(members, member)
	}
	return members
}

// open sends this member's yes.
func (s *signer) open() error {
	if !s.choosesQuorum() {
		return runError(s.start(), s.members)
	}
	s.postShuns()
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
		if err := s.accept(state.Signature); err != nil {
			return err
		}
	}
	s.quorum = state.Quorum
	s.task.blame = s.blame()
	if s.quorum.Attempt.Number > 0 {
		s.enter(s.quorum.Attempt)
	}
	if err := s.resume(state.Run); err != nil {
		return err
	}
	return s.observeRun()
}

func (s *signer) save() ([]byte, error) {
	if s.quorum.Failed || s.signature != nil {
		s.discard()
		s.run = nil
	}
	run, err := s.runner.save()
	defer clear(run)
	state := signerState{Run: run, Quorum: s.quorum}
	if s.signature != nil {
		state.Signature = s.signature.all()
	}
	return wire.Marshal(state), err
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
	if s.running() && !s.run.Started() {
		// A ban that another process has stored since ends the run before its first round.
		if err := s.readBans(); err != nil {
			return err
		}
	}
	_, err := s.runner.receive(letter)
	return s.afterStep(err)
}

// afterStep takes note of where a step has left the run.
func (s *signer) afterStep(err error) error {
	if localErr := cmp.Or(s.observeRun(), s.recordBans(err)); localErr != nil {
		return localErr
	}
	if err != nil && s.choosesQuorum() {
		return s.setBack(err)
	}
	return err
}

func (s *signer) observeRun() error {
	if s.run == nil {
		return nil
	}
	if s.run.Contributed() {
		s.task.markMayBeSigned()
	}
	if s.run.Done() {
		return s.succeed(joinSignatures(s.signings))
	}
	return nil
}

func (s *signer) accept(signature []byte) error {
	verified, err := s.request.work.finish(signature)
	if err == nil {
		s.signature = verified
	}
	return err
}

// succeed shares the result with members who approved but were not chosen.
func (s *signer) succeed(signature []byte) error {
	err := s.accept(signature)
	if err == nil && s.choosesQuorum() && !s.task.expired() {
		s.task.post(s.task.channel, kindDone, nil, signature)
	}
	return err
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
	return &Result{Signature: s.signature}
}
