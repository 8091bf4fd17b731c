package ledger

import (
	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/service/internal/call"
	"github.com/tutti/tutti/service/internal/refusal"
)

// A Record1 is what format 1 knows of one caller's id.
type Record1 struct {
	Content [32]byte   `cbor:"1,keyasint"`
	Call    call.Call  `cbor:"2,keyasint"`
	Created int64      `cbor:"3,keyasint"` // in milliseconds
	Nonces  [][16]byte `cbor:"4,keyasint"`
	// Joined was set before the signer took part in a run. Denial is a promise never to.
	Joined   bool            `cbor:"5,keyasint"`
	Denial   *refusal.Denial `cbor:"6,keyasint,omitempty"`
	Promised uint64          `cbor:"7,keyasint"`
	// Signatures came from the ballot Accepted. They are Chosen if the signer knew that a quorum had them.
	Accepted   uint64          `cbor:"8,keyasint"`
	Signatures []byte          `cbor:"9,keyasint"`
	Chosen     bool            `cbor:"10,keyasint"`
	Verdict    *refusal.Denial `cbor:"11,keyasint,omitempty"`
	// Withheld says that no run which the signer joined got more than its greeting.
	Withheld bool `cbor:"12,keyasint,omitempty"`
}

// A Spend1 is a request that some signer had begun to sign.
type Spend1 struct {
	_    struct{} `cbor:",toarray"`
	At   int64    // in milliseconds
	Call call.Call
	// Allowed says that this signer's own policy did so at the time.
	Allowed bool
}

type cursor1 struct {
	_      struct{} `cbor:",toarray"`
	Ledger [16]byte
	Number uint64
}

// Upgrade visits all that a ledger of format 1 holds, records first, and returns the peers whose spends it
// has had. The next commit, which must have what the visitors made of them, replaces the old tables.
func (l *Ledger) Upgrade(record func(id [32]byte, r *Record1), spend func(content [32]byte, s *Spend1)) (peers []ceremony.ID) {
	hashIn := func(key string) (hash [32]byte) {
		copy(hash[:], key[max(len(key)-len(hash), 0):])
		return hash
	}
	Scan(l, "records", "", false, func(key string, r *Record1) bool {
		record(hashIn(key), r)
		return true
	})
	Scan(l, "spends", "", false, func(key string, s *Spend1) bool {
		spend(hashIn(key), s)
		return true
	})
	Scan(l, "received", "", false, func(key string, _ *cursor1) bool {
		peers = append(peers, hashIn(key))
		return true
	})
	l.markFormat()
	l.IsFormat1, l.pending.Dropped = false, []Bucket{"records", "ages", "counted", "spends", "shared", "numbers", "received"}
	return peers
}
