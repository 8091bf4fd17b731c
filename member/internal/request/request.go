// Package request is what one member asks of the others: a signature, or new shares.
package request

import (
	"crypto/sha256"
	"errors"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/clock"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/payload"
)

// The two letters of a request.
const (
	KindAnnouncement = "announcement"
	KindPayload      = "payload"
)

// Shown is a request as its user sees it. Package member documents the fields.
type Shown struct {
	ID, Key, From    string
	Payload          work.Payload
	Proposal         *Proposal
	Summary          *payload.Summary
	ForService       bool
	Created, Expires time.Time
}

// An announcement goes on the key's channel. The payload, which may be large,
// goes on the request's own, where only those who answer read it.
type announcement struct {
	_       struct{} `cbor:",toarray"`
	Fresh   [16]byte
	Created clock.Instant
	Expires clock.Instant
	Payload [32]byte // SHA-256 of the payload letter's body
}

// A Request is announced and then read whole by those who answer it.
type Request struct {
	_            struct{} `cbor:",toarray"`
	From         ceremony.ID
	Announcement announcement
	Payload      work.Payload

	// Work is set once this member has prepared the payload.
	Work *work.Work `cbor:"-"`
}

var errChangedPayload = errors.New("the request's payload is not the one that was announced")

// New makes a request of this member.
func New(h *home.Home, payload work.Payload, expires clock.Instant) *Request {
	r := &Request{From: h.ID(), Payload: payload, Announcement: announcement{Created: clock.Now(), Expires: expires, Payload: payload.Digest()}}
	hedge.Read(r.Announcement.Fresh[:])
	return r
}

// Digest covers the requester and the payload, so one id never means two things.
func (r *Request) Digest() [32]byte {
	return transcript.Sum("tutti/request", r.From[:], wire.Marshal(r.Announcement))
}

// ID is also that of every task for the request.
func (r *Request) ID() roster.TaskID {
	digest := r.Digest()
	return roster.TaskID(digest[:])
}

// Describe needs a request that has been admitted.
func (r *Request) Describe(k *home.Key) Shown {
	shown := Shown{
		ID: r.ID().String(), Key: k.Name, From: r.Requester(k), Payload: r.Payload, Summary: r.Work.Summary(),
		Created: r.Announcement.Created.Time(), Expires: r.Announcement.Expires.Time(),
	}
	if r.Payload.Kind == KindProposal {
		shown.Payload = work.Payload{}
		_, shown.Proposal, _ = ReadProposal(k, r) // it was admitted
	}
	return shown
}

// Requester returns that member's name.
func (r *Request) Requester(k *home.Key) string { return k.Roster.Seats[k.Roster.Index(r.From)].Name }

// IsPayload reports whether a letter is this request's payload, and convicts a
// requester who presents another.
func (r *Request) IsPayload(k *home.Key, letter ceremony.Letter) (bool, error) {
	if letter.Kind != KindPayload || letter.From != r.From {
		return false, nil
	}
	if sha256.Sum256(letter.Body) != r.Announcement.Payload {
		return false, fault.Blame([]string{r.Requester(k)}, errChangedPayload)
	}
	return true, nil
}

// Channel is the request's own.
func Channel(k *home.Key, id roster.TaskID) *ceremony.Channel { return k.Channel().Sub(id[:]) }
