package member

import (
	"crypto/sha256"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/payload"
)

const (
	kindAnnouncement = "announcement"
	kindPayload      = "payload"
)

// A Request is a member's wish that the group sign a payload, or make new shares.
type Request struct {
	ID string
	// Key is this home's name for the key, and From is the requester's name.
	Key, From string
	// Proposal is set in place of Payload for a refresh or reshare.
	Payload  Payload
	Proposal *Proposal
	// Summary is this member's own reading of a payload that is no plain message.
	Summary *payload.Summary
	// Held is set if this home's own service asks, for the caller From.
	Held bool
	// Created and Expires are by the requester's clock.
	Created, Expires time.Time
}

// An announcement goes on the key's channel. The payload, which may be large,
// goes on the request's own, where only those who answer read it.
type announcement struct {
	_       struct{} `cbor:",toarray"`
	Fresh   [16]byte
	Created instant
	Expires instant
	Payload [32]byte // SHA-256 of the payload letter's body
}

type request struct {
	_            struct{} `cbor:",toarray"`
	From         ceremony.ID
	Announcement announcement
	Payload      payloadBody

	work *work // once the payload is admitted
}

// digest covers the requester and the payload, so one id never means two things.
func (r *request) digest() [32]byte {
	return transcript.Sum("tutti/request", r.From[:], wire.Marshal(r.Announcement))
}

func (r *request) id() taskID {
	digest := r.digest()
	return taskID(digest[:])
}

func (r *request) describe(k *keyRecord) Request {
	shown := Request{
		ID: r.id().String(), Key: k.Name, From: r.requester(k), Payload: Payload(r.Payload),
		Created: r.Announcement.Created.time(), Expires: r.Announcement.Expires.time(),
	}
	if r.work != nil && r.work.decoded != nil {
		shown.Summary = new(r.work.decoded.Describe())
	}
	if r.Payload.Kind == kindProposal {
		shown.Payload = Payload{}
		_, shown.Proposal, _ = k.readProposal(r) // it was admitted
	}
	return shown
}

func (r *request) requester(k *keyRecord) string { return k.Roster.Seats[k.Roster.index(r.From)].Name }

// isPayload reports whether a letter is this request's payload, and convicts a
// requester who presents another.
func (r *request) isPayload(k *keyRecord, letter ceremony.Letter) (bool, error) {
	if letter.Kind != kindPayload || letter.From != r.From {
		return false, nil
	}
	if sha256.Sum256(letter.Body) != r.Announcement.Payload {
		return false, misbehaved([]string{r.requester(k)}, errChangedPayload)
	}
	return true, nil
}

func (k *keyRecord) requestChannel(id taskID) *ceremony.Channel { return k.channel().Sub(id[:]) }
