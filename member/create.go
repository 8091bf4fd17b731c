package member

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/member/internal/vault"
	"github.com/tutti/tutti/relay"
	"github.com/tutti/tutti/share"
)

// A KeySpec describes a key to make.
type KeySpec struct {
	Name string
	// Scheme is one of [Schemes], by default the first.
	Scheme string
	// Curve is one of the scheme's [Curves]: by default the first, or that of Import.
	Curve curve.Name
	// Purpose is [PurposeMessage] by default.
	Purpose Purpose
	// Members counts the creator too.
	Members int
	// Threshold is the number of signers needed, by default all.
	Threshold int
	// As is the creator's name in the group.
	As string
	// Expect, if set, lists all other members, and no one else gets a seat. A
	// peer with a zero Identity is matched by name alone, which anyone can claim.
	Expect []Peer
	// Import, if set, is dealt to the group in place of a new key. It is a whole
	// key, or the creator's share of one; then enough others must join with theirs.
	Import *share.Share
}

// A JoinSpec describes a newcomer's part in a key.
type JoinSpec struct {
	// Invite is the creator's line, as pasted.
	Invite string
	// As is the newcomer's name in the group.
	As string
	// Name is this home's name for the key, by default the creator's.
	Name string
	// Expect, if set, lists all other members as in [KeySpec], and any other roster is refused.
	Expect []Peer
	// PublicKey, if set, is the existing key that the group must be sharing.
	PublicKey []byte
	// Import is this member's own share of a key that the group imports.
	Import *share.Share
}

// Format leaves out the invite, with which anyone can take a seat.
func (s JoinSpec) Format(f fmt.State, _ rune) { fmt.Fprintf(f, "member.JoinSpec(as %q)", s.As) }

func (s KeySpec) offer() offer {
	o := offer{
		Name: cleanName(s.Name), Scheme: cmp.Or(s.Scheme, Schemes()[0]), Curve: s.Curve, Purpose: cmp.Or(s.Purpose, PurposeMessage),
		Threshold: cmp.Or(s.Threshold, s.Members), Seats: s.Members, Creator: cleanName(s.As),
	}
	curves, _ := Curves(o.Scheme) // an unknown scheme fails the offer's check
	if s.Import != nil {
		o.Source = &source{Origin: Imported, Public: s.Import.Public().Marshal()}
		if slices.Contains(curves, s.Import.Public().Curve()) {
			o.Curve = cmp.Or(o.Curve, s.Import.Public().Curve())
		}
	}
	if len(curves) > 0 {
		o.Curve = cmp.Or(o.Curve, curves[0])
	}
	return o
}

// Check finds the mistakes in s that need no home to be found.
func (s KeySpec) Check() error {
	o := s.offer()
	if err := o.check(); err != nil {
		return classify(err)
	}
	others, err := expectations(s.Expect, o.Creator)
	if err != nil {
		return err
	}
	return checkExpectedCount(others, o.Seats)
}

// Check finds the mistakes in s that need no home to be found.
func (s JoinSpec) Check() error {
	_, inviteErr := parseInvite(s.Invite)
	_, expectErr := expectations(s.Expect, cleanName(s.As))
	err := cmp.Or(inviteErr, checkName("member's name", cleanName(s.As)), expectErr)
	if err == nil && s.Name != "" {
		err = checkName("key's name", cleanName(s.Name))
	}
	return err
}

// Create makes a key with a new group. [Trace.Invite] gets the invite, which the
// caller hands to the other members over a channel that they trust.
func (m *Member) Create(ctx context.Context, spec KeySpec, options Options) (*Key, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	key, err := m.create(ctx, spec, options)
	if err != nil {
		return nil, classify(err)
	}
	return key, nil
}

func (m *Member) create(ctx context.Context, spec KeySpec, options Options) (*Key, error) {
	if err := cmp.Or(spec.Check(), options.canConfirmGroup()); err != nil {
		return nil, err
	}
	connection, err := m.begin(ctx, options, cleanName(spec.Name), nil, relay.Create)
	if err != nil {
		return nil, err
	}
	defer closeRelay(connection)
	o := spec.offer()
	o.Expires = instantOf(options.expiry(ctx))
	if err := m.checkNameIsFree(o.Name, o); err != nil {
		return nil, err
	}
	record := taskRecord{Kind: Creating, Key: o.Name, Expires: o.Expires, Invite: newInvite(m.Identity(), connection)}
	return m.found(ctx, record, foundingState{As: o.Creator, Offer: &o}.dealing(spec.Import), spec.Expect, connection, options)
}

// Join takes a seat in the group that an invite belongs to.
func (m *Member) Join(ctx context.Context, spec JoinSpec, options Options) (*Key, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	key, err := m.join(ctx, spec, options)
	if err != nil {
		return nil, classify(err)
	}
	return key, nil
}

func (m *Member) join(ctx context.Context, spec JoinSpec, options Options) (*Key, error) {
	if err := cmp.Or(spec.Check(), options.canConfirmGroup()); err != nil {
		return nil, err
	}
	i, _ := parseInvite(spec.Invite) // checked above
	if i.Creator == m.Identity() {
		return nil, failf(BadInput, "this home made the invite; each member needs a home of their own")
	}
	connection, err := m.begin(ctx, options, cleanName(spec.Name), i.address(options), relay.Open)
	if err != nil {
		return nil, err
	}
	defer closeRelay(connection)
	tasks, _ := vault.All[taskRecord](m.vault, vault.Tasks) // a damaged task cannot go on
	for _, other := range tasks {
		if other.Invite != nil && other.Invite.Secret == i.Secret {
			return nil, &Error{Class: Refused, Task: other.ID.String(), Err: errors.New("this home is already joining that group")}
		}
	}
	record := taskRecord{Kind: Joining, Expires: never, Invite: &i}
	state := foundingState{As: cleanName(spec.As), Name: cleanName(spec.Name), PublicKey: spec.PublicKey}.dealing(spec.Import)
	return m.found(ctx, record, state, spec.Expect, connection, options)
}

// canConfirmGroup lets a detached call start, since a later one may be able to ask.
func (o Options) canConfirmGroup() error {
	if o.Yes || o.Detach || o.ConfirmGroup != nil {
		return nil
	}
	return &Error{Class: BadInput, Err: ErrMustAsk}
}

// found runs the creator's or a newcomer's side of making a key.
func (m *Member) found(ctx context.Context, record taskRecord, state foundingState, expect []Peer, connection relay.Relay, options Options) (*Key, error) {
	for _, peer := range expect {
		if sameName(cleanName(peer.Name), state.As) && !matches(peer, peer.Name, m.Identity()) {
			return nil, failf(BadInput, "%s is expected with another identity than this home's, %s", state.As, m.Identity())
		}
	}
	state.Expect, _ = expectations(expect, state.As) // checked by the spec
	hedge.Read(record.ID[:])
	release, err := m.vault.Claim(vault.Tasks, record.ID.String())
	if err != nil {
		return nil, err
	}
	defer release()
	f, err := m.newFounding(record, state, connection, options)
	if err != nil {
		return nil, err
	}
	if f.isHost() {
		f.open()
	}
	return f.finish(ctx)
}

// ErrNameTaken means that this home has, or is making, another key of that name.
var ErrNameTaken = errors.New("this home already has a key named")

// checkNameIsFree lets new shares of a key take the name that this home has for that key.
func (m *Member) checkNameIsFree(name string, o offer) error {
	k, err := m.loadKey(name)
	if err != nil && !errors.Is(err, ErrNoKey) {
		return err
	}
	if k != nil && o.Source != nil && bytes.Equal(k.PublicKey, o.oldKey()) && mayBecome(k.Roster.Offer.Scheme, o.Scheme) && (o.Source.renews() || !k.certified()) {
		return nil
	}
	tasks, _ := vault.All[taskRecord](m.vault, vault.Tasks) // a damaged task cannot go on
	if k != nil || slices.ContainsFunc(tasks, func(t *taskRecord) bool { return t.Key == name }) {
		return failf(BadInput, "%w %q, or is making one", ErrNameTaken, name)
	}
	return nil
}
