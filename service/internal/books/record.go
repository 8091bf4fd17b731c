package books

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/service/internal/booktime"
	"github.com/tutti/tutti/service/internal/call"
	"github.com/tutti/tutti/service/internal/policy"
	"github.com/tutti/tutti/service/internal/refusal"
)

const (
	// keptNonces is how many calls for one id are told from their replays.
	keptNonces = 32
	// maxSigners bounds those that one request can involve, over all its key's rosters.
	maxSigners = 512
)

// Shared is what signers tell each other of a request. Each field only ever grows.
type Shared struct {
	Call call.Call `cbor:"1,keyasint"`
	// Seen is the time of the latest call, and Tried that of the latest attempt.
	Seen  booktime.Time `cbor:"2,keyasint"`
	Tried booktime.Time `cbor:"3,keyasint,omitempty"`
	// Attempts is the highest number that an attempt has had.
	Attempts   uint32   `cbor:"4,keyasint,omitempty"`
	Chosen     []Choice `cbor:"5,keyasint,omitempty"`
	Waivers    []Waiver `cbor:"6,keyasint,omitempty"`
	Answers    []Answer `cbor:"7,keyasint,omitempty"`
	Signatures []byte   `cbor:"8,keyasint,omitempty"`
	// Verdict is the final denial.
	Verdict *refusal.Denial `cbor:"9,keyasint,omitempty"`
	// Accepted is from a log that was left before they were known to be committed, or from format 1.
	Accepted *Accepted `cbor:"10,keyasint,omitempty"`
}

// A Record is all that a signer knows of one caller's id.
type Record struct {
	Shared
	Content [32]byte `cbor:"11,keyasint"`
	Caller  string   `cbor:"12,keyasint"`
	Key     string   `cbor:"13,keyasint"`
	// Roster names the log that the request came by.
	Roster [32]byte `cbor:"14,keyasint"`
	// Expires is the call's, in Unix seconds. Nonces are those of the latest calls.
	Expires int64      `cbor:"15,keyasint"`
	Nonces  [][16]byte `cbor:"16,keyasint,omitempty"`
	// IsRead says that this signer has decoded the call. Facts is what it found, in JSON, if a limit could count that.
	IsRead bool   `cbor:"17,keyasint,omitempty"`
	Facts  []byte `cbor:"18,keyasint,omitempty"`
	// IsAllowed says that this signer's policy has once matched, and IsAdmitted that the request was then within its limits.
	IsAllowed  bool `cbor:"19,keyasint,omitempty"`
	IsAdmitted bool `cbor:"20,keyasint,omitempty"`
	// IsHeld says that the request has waited for a person, and so goes on without its caller.
	// IsAnnounced says that this signer itself has.
	IsHeld      bool `cbor:"21,keyasint,omitempty"`
	IsAnnounced bool `cbor:"28,keyasint,omitempty"`
	// IsBlocked says that other content of the id is signed, or may be for good.
	IsBlocked bool `cbor:"22,keyasint,omitempty"`

	// The rest is this signer's own conduct, which nothing from a peer undoes.
	// Ledger is the one that has known the request from its start, if any has.
	Ledger [16]byte `cbor:"23,keyasint"`
	// Runs counts those to which it may have contributed. Denial is a promise to join no more.
	Runs   int             `cbor:"24,keyasint,omitempty"`
	Denial *refusal.Denial `cbor:"25,keyasint,omitempty"`

	// Quorum is the fewest signers that an attempt has had, or 0 if this signer has not seen every attempt.
	Quorum int `cbor:"33,keyasint,omitempty"`
	// Lag is how far the books' time was behind the wall clock when Tried was set.
	Lag booktime.Time `cbor:"29,keyasint,omitempty"`
	// Rivals has the other contents that have been begun under this id, in other logs or in a race.
	// The record of each is kept under its content, and has the id in RivalOf.
	Rivals  [][32]byte `cbor:"30,keyasint,omitempty"`
	RivalOf *[32]byte  `cbor:"31,keyasint,omitempty"`
	// WasFinal says that a peer has called its denial final.
	WasFinal bool `cbor:"32,keyasint,omitempty"`
	// Witness is the one peer who has shown a signed request whose call this signer cannot verify. Such a record has nothing else.
	Witness *ceremony.ID `cbor:"26,keyasint,omitempty"`
	// Number orders the records by their last change.
	Number uint64 `cbor:"27,keyasint"`

	id      [32]byte
	dated   booktime.Time
	facts   *policy.Facts
	counted spend
}

// A Choice is the latest attempt for which a signer was chosen. The zero identity
// stands for whoever began the request under format 1, and waives nothing.
type Choice struct {
	_       struct{} `cbor:",toarray"`
	Signer  ceremony.ID
	Attempt uint32
}

// A Waiver is a signer's latest, with the statement that proves it.
type Waiver struct {
	_       struct{} `cbor:",toarray"`
	Signer  ceremony.ID
	Through uint32
	Denial  *refusal.Denial
	Proof   []byte
}

// An Answer is an approver's, with the statement that proves it.
type Answer struct {
	_        struct{} `cbor:",toarray"`
	Approver ceremony.ID
	Approves bool
	Expires  int64
	Proof    []byte
}

// Accepted is signatures that may have been given out. Those of the highest rank are the only ones that can have been.
type Accepted struct {
	_          struct{} `cbor:",toarray"`
	Rank       uint64
	Signatures []byte
}

// ID is that of the caller and its id, or the content's hash for a record that lost a conflict.
func (r *Record) ID() [32]byte { return r.id }

// Request is the hash of the caller and its id, also for a rival.
func (r *Record) Request() [32]byte { return *cmp.Or(r.RivalOf, &r.id) }

// Read keeps what this signer has decoded, so that counting again needs no key.
func (r *Record) Read(facts policy.Facts) {
	if !r.IsRead && facts.Moves() {
		r.Facts, _ = json.Marshal(facts) // it has only names and numbers
		r.facts = &facts
	}
	r.IsRead = true
}

// Hear notes a call for the request, and keeps the one that expires last.
func (r *Record) Hear(c *call.Request, at booktime.Time) {
	if r.Remember(c.Nonce); c.Expires.Unix() >= r.Expires {
		r.Call, r.Expires = c.Call, c.Expires.Unix()
	}
	r.Seen = max(r.Seen, at)
}

// Remember reports whether a call's nonce is new.
func (r *Record) Remember(nonce [16]byte) bool {
	if slices.Contains(r.Nonces, nonce) {
		return false
	}
	r.Nonces = append(r.Nonces[max(len(r.Nonces)-keptNonces+1, 0):], nonce)
	return true
}

// Try notes an attempt from the log.
func (r *Record) Try(signers []ceremony.ID, attempt uint32, at booktime.Time) {
	if len(r.Chosen) == 0 && attempt == 1 {
		r.Quorum = len(signers)
	}
	r.Quorum, r.Tried = min(r.Quorum, len(signers)), max(r.Tried, at)
	for _, signer := range signers {
		r.Choose(signer, attempt)
	}
}

// Choose notes that a signer may contribute to an attempt, and reports whether that is new.
func (s *Shared) Choose(signer ceremony.ID, attempt uint32) bool {
	switch i := slices.IndexFunc(s.Chosen, func(c Choice) bool { return c.Signer == signer }); {
	case i >= 0 && attempt > s.Chosen[i].Attempt:
		s.Chosen[i].Attempt = attempt
	case i < 0 && attempt > 0 && len(s.Chosen) < maxSigners:
		s.Chosen = append(s.Chosen, Choice{Signer: signer, Attempt: attempt})
	default:
		return false
	}
	s.Attempts = max(s.Attempts, attempt)
	return true
}

// ChosenFor returns the latest attempt for which a signer was chosen, or 0.
func (s *Shared) ChosenFor(signer ceremony.ID) uint32 {
	if i := slices.IndexFunc(s.Chosen, func(c Choice) bool { return c.Signer == signer }); i >= 0 {
		return s.Chosen[i].Attempt
	}
	return 0
}

// Waiver returns a signer's, or the zero value.
func (s *Shared) Waiver(signer ceremony.ID) Waiver {
	if i := slices.IndexFunc(s.Waivers, func(w Waiver) bool { return w.Signer == signer }); i >= 0 {
		return s.Waivers[i]
	}
	return Waiver{}
}

// Waive keeps a verified waiver if it says more than the one before, and no less.
func (s *Shared) Waive(w Waiver) bool {
	old := s.Waiver(w.Signer)
	saysMore := w.Through > old.Through || w.Denial != nil && old.Denial == nil
	if !saysMore || w.Through < old.Through || w.Denial == nil && old.Denial != nil || len(s.Waivers) >= maxSigners {
		return false
	}
	s.Waivers = append(slices.DeleteFunc(s.Waivers, func(old Waiver) bool { return old.Signer == w.Signer }), w)
	return true
}

// Answer keeps a verified answer, unless the approver has declined, or has given the same for longer.
func (s *Shared) Answer(a Answer) bool {
	i := slices.IndexFunc(s.Answers, func(old Answer) bool { return old.Approver == a.Approver })
	switch {
	case i < 0:
		s.Answers = append(s.Answers, a)
	case s.Answers[i].Approves && (!a.Approves || a.Expires > s.Answers[i].Expires):
		s.Answers[i] = a
	default:
		return false
	}
	return true
}

// IsSigned reports whether the request has its one answer, and that is a signature.
func (s *Shared) IsSigned() bool { return len(s.Signatures) > 0 }

// IsReleased reports whether no signature can exist: every signer who was chosen has waived.
func (s *Shared) IsReleased() bool {
	mayHaveSigned := func(c Choice) bool { return s.Waiver(c.Signer).Through < c.Attempt }
	return !s.IsSigned() && !slices.ContainsFunc(s.Chosen, mayHaveSigned)
}

// IsReleased also heeds what this signer has done itself, whatever the waivers say.
func (r *Record) IsReleased() bool { return r.Runs == 0 && r.Shared.IsReleased() }

// hasLost is for a racer that this signer has denied without ever admitting it, and for which no quorum is
// left that has not waived. It was never a spend here, so it need not wait for the word of a signer who is down.
func (r *Record) hasLost() bool {
	if r.Denial == nil || r.IsAdmitted || r.Runs > 0 || r.IsSigned() || r.Accepted != nil || r.IsMigrated() {
		return false
	}
	left := 0
	for _, c := range r.Chosen {
		if r.Waiver(c.Signer).Through < c.Attempt {
			left++
		}
	}
	return left < r.Quorum
}

// Denies reports whether a signer has promised never to join.
func (s *Shared) Denies(signer ceremony.ID) bool { return s.Waiver(signer).Denial != nil }

// IsMigrated reports whether the request was begun under format 1.
func (s *Shared) IsMigrated() bool { return s.ChosenFor(ceremony.ID{}) > 0 }

// IsSettled reports whether nothing more will be done about the request.
func (r *Record) IsSettled() bool { return r.IsSigned() || r.Verdict != nil || r.IsBlocked }
