package member

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/live"
	"github.com/tutti/tutti/member/internal/vault"
)

// A heldRecord passes a request from the service to [Member.Approve], and the answer back.
type heldRecord struct {
	ID       taskID        `cbor:"1,keyasint"`
	Key      string        `cbor:"2,keyasint"`
	From     string        `cbor:"3,keyasint"`
	Payload  payloadBody   `cbor:"4,keyasint"`
	Created  instant       `cbor:"5,keyasint"`
	Expires  instant       `cbor:"6,keyasint"`
	Decision live.Decision `cbor:"7,keyasint"`
}

func (k *openKey) Hold(id [16]byte, from string, w live.Work, expires time.Time) (live.Decision, error) {
	v, name, body := k.member.vault, taskID(id).String(), w.(*prepared).body
	var held heldRecord
	switch err := v.Get(vault.Held, name, &held); {
	case errors.Is(err, vault.ErrDamaged):
		_ = k.Release(id) // the person is asked again
	case err != nil:
	case held.Key != k.record.Name || held.From != from || held.Payload.digest() != body.digest():
		// An id is too short to rule out a caller who searches for two requests with the same.
		return live.Undecided, failf(Refused, "another request is held under the id %s", name)
	case held.Expires >= instantOf(expires):
		return held.Decision, nil
	}
	err := vault.Update(v, vault.Held, name, func(stored *heldRecord) (*heldRecord, error) {
		held = *cmp.Or(stored, &heldRecord{ID: id, Key: k.record.Name, From: from, Payload: body, Created: now()})
		if held.Payload.digest() != body.digest() {
			return nil, failf(Refused, "another request is held under the id %s", name)
		}
		held.Expires = max(held.Expires, instantOf(expires))
		return &held, nil
	})
	return held.Decision, err
}

func (k *openKey) Release(id [16]byte) error {
	return k.member.vault.Delete(vault.Held, taskID(id).String())
}

// heldRequests lists those that wait for a decision, oldest first, and drops the expired.
func (m *Member) heldRequests(k *keyRecord) []*heldRecord {
	all, _ := vault.All[heldRecord](m.vault, vault.Held) // the service writes a damaged one anew
	all = slices.DeleteFunc(all, func(held *heldRecord) bool {
		if held.Expires.passed() {
			_ = m.vault.Delete(vault.Held, held.ID.String())
		}
		return held.Expires.passed() || held.Key != k.Name || held.Decision != live.Undecided
	})
	slices.SortFunc(all, func(a, b *heldRecord) int { return cmp.Compare(a.Created, b.Created) })
	return all
}

// describe decodes the payload again, so that the person trusts nothing that the service has said of it.
func (held *heldRecord) describe(m *Member, k *keyRecord) (Request, *work, error) {
	w, err := m.admit(k, held.Payload)
	shown := Request{
		ID: held.ID.String(), Key: k.Name, From: held.From, Payload: Payload(held.Payload), Held: true,
		Created: held.Created.time(), Expires: held.Expires.time(),
	}
	if err == nil && w.decoded != nil {
		shown.Summary = new(w.decoded.Describe())
	}
	return shown, w, err
}

func (m *Member) decide(ctx context.Context, k *keyRecord, held *heldRecord, options Options) (*Result, error) {
	shown, w, err := held.describe(m, k)
	if err != nil {
		return nil, err
	}
	if err := options.show(shown); err != nil {
		return nil, err
	}
	yes := options.Yes
	if !yes {
		if yes, err = options.ConfirmRequest(ctx, shown); err != nil {
			return nil, inTime(ctx, err, Wait{For: "an answer"})
		}
	}
	decision := live.Declined
	if yes {
		if decision, err = live.Approved, w.checkOverrides(options); err != nil {
			return nil, err
		}
	}
	err = vault.Update(m.vault, vault.Held, shown.ID, func(stored *heldRecord) (*heldRecord, error) {
		if stored == nil || stored.Decision != live.Undecided || stored.Expires.passed() {
			return nil, failf(Refused, "request %s has ended", shown.ID)
		}
		stored.Decision = decision
		return stored, nil
	})
	if err == nil && !yes {
		err = failf(Refused, "the request was %w", ErrDeclined)
	}
	if err != nil {
		return nil, err
	}
	return &Result{Released: &shown}, nil
}
