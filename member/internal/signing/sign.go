package signing

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/member/internal/keygen"
	"github.com/tutti/tutti/member/internal/request"
	"github.com/tutti/tutti/member/internal/task"
	"github.com/tutti/tutti/relay"
	"github.com/tutti/tutti/share"
)

// ErrCannotDetach leaves the request open for a call that waits.
var ErrCannotDetach = errors.New("signing cannot be detached")

// CheckDetach refuses to save a run whose secrets must never reach a disk.
func CheckDetach(k *home.Key, options task.Options) error {
	s, err := k.Roster.Offer.FindScheme()
	if err == nil && options.Detach && !s.Detaches {
		err = fault.BadInput.Errorf("%s keeps the secrets of a signature in memory only, so %w", s.Name, ErrCannotDetach)
	}
	return err
}

// Sign makes a request, and counts as this member's approval.
func Sign(ctx context.Context, h *home.Home, key string, body work.Payload, options task.Options) (*work.Signed, error) {
	k, connection, err := keygen.OpenKey(ctx, h, key, options)
	if err != nil {
		return nil, err
	}
	defer task.CloseRelay(connection)
	own, err := k.Open()
	if err == nil {
		body, err = body.WithPlainDescriptor(own.PayloadKey())
	}
	if err != nil {
		return nil, err
	}
	r := request.New(h, body, options.Expiry(ctx))
	if r.Work, err = h.Prepare(k, body); err != nil {
		return nil, err
	}
	if err := cmp.Or(CheckDetach(k, options), h.CheckBans(k, h.ID()), work.CheckOverrides(r.Work.Summary(), options.Allow)); err != nil {
		return nil, err
	}
	shown := r.Describe(h, k, options.Directory) // reading the names can take time, so nobody waits for it
	release, err := task.Claim(h, r.ID())
	if err != nil {
		return nil, err
	}
	defer release()
	t, err := NewTask(h, task.Signing, k, r, connection, options)
	if err != nil {
		return nil, err
	}
	t.Post(k.Channel(), request.KindAnnouncement, nil, wire.Marshal(r.Announcement))
	t.AfterPublish = func() { task.Report(options.Trace.Request, shown) }
	return TakePart(ctx, t, k, r)
}

// NewTask prepares this member's task for a request.
func NewTask(h *home.Home, kind task.Kind, k *home.Key, r *request.Request, connection relay.Relay, options task.Options) (*task.Task, error) {
	record := task.Record{ID: r.ID(), Kind: kind, Key: k.Name, Expires: r.Announcement.Expires, Epoch: k.Transcript}
	return task.New(h, record, connection, request.Channel(k, r.ID()), options)
}

// TakePart signs a request that this member has approved.
func TakePart(ctx context.Context, t *task.Task, k *home.Key, r *request.Request) (*work.Signed, error) {
	s, err := newSigner(t, k, r)
	if err == nil {
		err = s.open()
	}
	if err != nil {
		return nil, err
	}
	if t.Options.Detach {
		// The payload is large and never changes, so it stays out of the checkpoints.
		// The task's record goes first: it is what gets a payload removed again.
		err := t.StoreRecord()
		if err == nil {
			err = t.Home.Vault().Put(vault.Payloads, r.ID().String(), r)
		}
		if err != nil {
			return nil, t.Fail(ctx, err)
		}
	}
	result, err := t.Run(ctx)
	if err != nil {
		return nil, err
	}
	return result.Signature, nil
}

// KeyAt loads a key, unless its shares are no longer those of a request.
func KeyAt(h *home.Home, name string, epoch [32]byte) (*home.Key, error) {
	k, err := h.Key(name)
	if err == nil && k.Transcript != epoch {
		err = fault.Refused.Errorf("the key has had new shares since this request, which ended with the old ones")
	}
	return k, err
}

// Load continues from a checkpoint.
func Load(t *task.Task, saved []byte) error {
	k, err := KeyAt(t.Home, t.Record.Key, t.Record.Epoch)
	if err != nil {
		return err
	}
	r := new(request.Request)
	if err := t.Home.Vault().Get(vault.Payloads, t.Record.ID.String(), r); err != nil {
		return fmt.Errorf("the saved task's payload: %w", err)
	}
	s, err := newSigner(t, k, r)
	if err != nil {
		return err
	}
	return s.load(saved)
}

// Alone signs a message with a whole key, as a group of that scheme would.
func Alone(scheme string, whole *share.Share, p work.Payload) (*work.Signed, error) {
	if whole == nil || whole.Public().Threshold() != 1 || p.Kind != work.Message {
		return nil, fault.BadInput.Errorf("signing alone takes a whole key and a message")
	}
	s, err := schemes.Find(scheme, whole.Public().Curve())
	if err != nil {
		return nil, err
	}
	own, err := s.Alone(whole)
	if err != nil {
		return nil, err
	}
	w, err := work.Prepare(own, work.Message, p, nil)
	if err != nil {
		return nil, err
	}
	protocol := own.Signing([]int{whole.Index()}, w.Jobs[0])
	if err := ceremony.Rehearse(protocol); err != nil {
		return nil, err
	}
	return w.Finish(protocol.Signature())
}
