package group

import (
	"github.com/tutti/tutti/service/internal/books"
	"github.com/tutti/tutti/service/internal/charter"
	"github.com/tutti/tutti/service/internal/raftlog"
)

// A Message is all that one signer has for another about a group.
type Message struct {
	Roster charter.Hash `cbor:"1,keyasint"`
	Ledger [16]byte     `cbor:"2,keyasint"`
	Status *Status      `cbor:"3,keyasint,omitempty"`
	// Charter names the log that Raft is of.
	Charter charter.Hash      `cbor:"4,keyasint"`
	Raft    []raftlog.Message `cbor:"5,keyasint,omitempty"`
	Asks    []Ask             `cbor:"6,keyasint,omitempty"`
	Pages   []Page            `cbor:"7,keyasint,omitempty"`
}

// A Page is some of a signer's records. The last also says what they amount to.
type Page struct {
	Nonce   uint64         `cbor:"1,keyasint"`
	Records []books.Shared `cbor:"2,keyasint,omitempty"`
	Through uint64         `cbor:"3,keyasint"`
	More    bool           `cbor:"4,keyasint,omitempty"`

	Charter charter.Charter `cbor:"5,keyasint"`
	Pledge  charter.Hash    `cbor:"6,keyasint"`
	Applied uint64          `cbor:"7,keyasint,omitempty"`
	// Past is for the books of one key.
	Past *Past `cbor:"8,keyasint,omitempty"`
}

// A Past is what a signer knows of a key from before its present roster.
type Past struct {
	Key string `cbor:"1,keyasint"`
	// IsCarried says that its books have all of that.
	IsCarried bool `cbor:"2,keyasint,omitempty"`
	// Logs has the key's earlier ones, from the last in which its books were whole.
	Logs []PastLog `cbor:"3,keyasint,omitempty"`
	// NeverServed says that it has held the key from the start, and has never served an earlier roster.
	NeverServed bool `cbor:"4,keyasint,omitempty"`
	NewLedger   bool `cbor:"5,keyasint,omitempty"`
}

// A PastLog is one that a key has left. WasReady says that the signer was caught up in it then.
type PastLog struct {
	_        struct{} `cbor:",toarray"`
	Roster   charter.Hash
	Voters   charter.Set
	WasReady bool
}
