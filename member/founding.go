package member

import (
	"context"
	"errors"
	"fmt"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/relay"
	"github.com/tutti/tutti/share"
)

const kindConfirmation = "confirmation"

// A founding is the activity of making a key. It has three stages: seating
// fills the roster; once the user has confirmed that, the run makes the shares;
// and the key counts when every member has stored its share and said so.
type founding struct {
	runner[*withGroupSecret]
	setup runner[moduliSetup]
	state foundingState
	heard seatingLetters
	// confirmations holds, by member, what each has confirmed.
	confirmations map[ceremony.ID][]confirmation
}

type foundingState struct {
	As     string        `cbor:"1,keyasint"`
	Name   string        `cbor:"2,keyasint"`
	Expect []expectation `cbor:"3,keyasint"`
	Yes    bool          `cbor:"4,keyasint"`
	Offer  *offer        `cbor:"5,keyasint,omitempty"`
	// Seats and TurnedAway are the creator's decisions so far.
	Seats      []seat     `cbor:"6,keyasint"`
	TurnedAway []seat     `cbor:"7,keyasint"`
	Roster     *roster    `cbor:"8,keyasint,omitempty"`
	Run        []byte     `cbor:"9,keyasint"`
	Key        *keyRecord `cbor:"10,keyasint,omitempty"`
	// Dealt is the old share that this member brings, and Dealer its place.
	Dealt  []byte `cbor:"11,keyasint"`
	Dealer int    `cbor:"12,keyasint"`
	// Parent is the old roster, for a member of it. PublicKey is what a newcomer was told to expect.
	Parent    *roster `cbor:"13,keyasint,omitempty"`
	PublicKey []byte  `cbor:"14,keyasint"`
	// Unproved is the key while it waits for its moduli, and Setup the run that makes them.
	Unproved *keyRecord `cbor:"15,keyasint,omitempty"`
	Setup    []byte     `cbor:"16,keyasint,omitempty"`
	// Used lists the marks of the moduli that the old members remember.
	Used []byte `cbor:"17,keyasint,omitempty"`
}

func (s foundingState) dealing(own *share.Share) foundingState {
	if own != nil {
		s.Dealt, s.Dealer = own.MarshalSecret(), own.Index()+1
	}
	return s
}

type confirmation struct {
	digest, envelope []byte
}

// newFounding prepares a task whose claim the caller holds.
func (m *Member) newFounding(record taskRecord, state foundingState, connection relay.Relay, options Options) (*founding, error) {
	record.Via, state.Yes = []byte(connection.Address()), options.Yes
	t, err := m.newTask(record, options)
	if err != nil {
		return nil, err
	}
	t.relay, t.channel = connection, record.Invite.channel()
	return attachFounding(t, state), nil
}

func (f *founding) finish(ctx context.Context) (*Key, error) {
	result, err := f.task.run(ctx)
	if err != nil {
		return nil, err
	}
	return result.Key, nil
}

func (f *founding) isHost() bool { return f.task.record.Invite.Creator == f.task.member.Identity() }

func attachFounding(t *task, state foundingState) *founding {
	f := &founding{
		runner: runner[*withGroupSecret]{task: t, channel: t.channel}, state: state,
		heard: seatingLetters{invited: map[seat]bool{}}, confirmations: map[ceremony.ID][]confirmation{},
	}
	if state.Roster != nil {
		f.setRoster(*state.Roster)
	}
	if state.Key != nil {
		f.setKey(state.Key)
	}
	if state.Unproved != nil {
		f.awaitModuli(state.Unproved, nil)
	}
	t.activity = f
	return f
}

func loadFounding(t *task, saved []byte) error {
	var state foundingState
	if err := wire.Unmarshal(saved, &state); err != nil {
		return err
	}
	defer clear(state.Run)
	defer clear(state.Setup)
	f := attachFounding(t, state)
	if f.isHost() && state.Roster == nil {
		f.showInvite()
	}
	return errors.Join(f.resume(state.Run), f.setup.resume(state.Setup))
}

func (f *founding) save() ([]byte, error) {
	run, err := f.runner.save()
	defer clear(run)
	setup, setupErr := f.setup.save()
	defer clear(setup)
	f.state.Run, f.state.Setup = run, setup
	return wire.Marshal(f.state), errors.Join(err, setupErr)
}

func (f *founding) setRoster(r roster) {
	f.state.Roster = &r
	f.members = peers(r.parties())
	f.terms = []ceremony.Term{{Name: "roster", Value: r.digest()}}
	f.newProtocol = func() (*withGroupSecret, error) {
		s, err := r.Offer.scheme()
		if err != nil {
			return nil, err
		}
		inner, err := s.keygen(r, f.state.Dealt)
		return &withGroupSecret{keygen: inner, leavers: len(r.Leavers)}, err
	}
}

func (f *founding) receive(letter ceremony.Letter, envelope []byte) error {
	if letter.Kind == kindConfirmation {
		f.hearConfirmation(letter, envelope)
		return nil
	}
	if f.state.Key != nil {
		return nil
	}
	if letter.Kind == kindUsedModuli {
		f.hearUsedModuli(letter)
		return nil
	}
	if f.state.Unproved != nil {
		return f.hearSetup(letter)
	}
	if err := f.hearSeating(letter); err != nil {
		return err
	}
	finished, err := f.runner.receive(letter)
	if finished {
		f.makeKey()
	}
	return err
}

func (f *founding) advance(ctx context.Context) (bool, error) {
	switch {
	case f.state.Key != nil:
		return f.certify()
	case f.state.Unproved != nil && f.setup.run == nil:
		return true, f.startSetup(ctx)
	case f.run != nil || f.setup.run != nil:
		return false, nil
	case f.state.Roster != nil:
		return true, f.confirmRoster(ctx)
	case f.isHost():
		return f.seatNewcomers(), nil
	}
	return f.takeSeat()
}

// confirmRoster is the last step before anything secret is made.
func (f *founding) confirmRoster(ctx context.Context) error {
	options, group := f.task.options, f.state.Roster.group()
	report(options.Trace.Group, group)
	// An old member has approved a proposal, which fixes all of the roster but the newcomers.
	settled := f.state.Parent != nil && len(f.state.Offer.Source.Add) == 0
	if !f.state.Yes && !options.Yes && !settled {
		if options.ConfirmGroup == nil {
			return &Error{Class: BadInput, Err: ErrMustAsk}
		}
		if yes, err := options.ConfirmGroup(ctx, group); err != nil {
			return err
		} else if !yes {
			return failf(Refused, "the roster was %w, so no key was made", ErrDeclined)
		}
	}
	if err := f.tellUsedModuli(); err != nil {
		return err
	}
	f.task.reread = true
	return f.start()
}

func (f *founding) makeKey() {
	t := f.task
	k := &keyRecord{
		Name: t.record.Key, Roster: *f.state.Roster, Via: t.record.Via, Epoch: 1,
		GroupSecret: f.protocol.secret, Invite: *t.record.Invite,
	}
	k.Transcript, _ = f.run.Transcript()
	s, _ := k.Roster.Offer.scheme() // the run used it
	stored, compressed := f.protocol.result()
	k.Share, k.PublicKey, f.state.Dealt = stored, s.publicKey(compressed), nil
	if from := k.Roster.Offer.Source; from != nil {
		k.Epoch = from.Epoch + 1
	}
	if holder := k.Roster.index(t.member.Identity()); holder >= 0 && s.primes(holder) > 0 {
		f.awaitModuli(k, nil)
	} else {
		f.confirmKey(k)
	}
}

func (f *founding) needs(from sender) (string, bool) {
	r := f.state.Roster
	if r == nil && f.isHost() {
		// A member who is to stay cannot be done without.
		stays := f.state.Parent != nil && from.task == f.task.record.ID
		for _, member := range f.state.Offer.Source.kept() {
			if stays && member.Identity == from.identity {
				return member.Name, true
			}
		}
		return "", false
	}
	if r == nil {
		return f.creatorName(), from.identity == f.task.record.Invite.Creator
	}
	i := r.party(from.identity)
	if i < 0 || r.parties()[i].Ticket != from.task {
		return "", false
	}
	return r.parties()[i].Name, len(f.confirmations[from.identity]) == 0
}

func (f *founding) waiting() Wait {
	switch {
	case f.state.Key != nil:
		if _, missing, _ := f.tally(); len(missing) > 0 {
			return waitFor(missing, "confirm the key")
		}
		return Wait{For: "the relay"}
	case f.setup.running() && f.setup.run.Started():
		return waitFor(f.setup.missing(), "prove their Paillier keys")
	case f.setup.running():
		return waitFor(f.setup.missing(), "find safe primes")
	case f.state.Unproved != nil:
		return Wait{For: "safe primes"}
	case f.running() && f.run.Started():
		return waitFor(f.missing(), "take the next step")
	case f.running():
		return waitFor(f.missing(), "confirm the roster")
	case f.state.Roster != nil:
		return Wait{For: "an answer"}
	case f.state.Offer == nil:
		return Wait{For: fmt.Sprintf("the group's offer to appear in %q", f.task.record.Via)}
	}
	return f.waitingForSeats()
}

func (f *founding) result() *Result {
	if f.state.Key == nil || !f.state.Key.certified() {
		return nil
	}
	return &Result{Key: new(f.state.Key.describe(f.task.member.Identity()))}
}
