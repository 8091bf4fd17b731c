// Package mark lets peers show a signer that its ledger has been rolled back. Each frame
// carries a mark of how far the sender's ledger has come, and the receiver hands it back.
package mark

import (
	"crypto/subtle"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/service/internal/ledger"
)

const (
	keptStarts = 64
	// keptMarks is how many of a peer's latest starts a mark is kept of.
	keptMarks = 3
	stateKey  = "marks"
)

// A Mark is one moment of a ledger. Only its own signer can make or check the tag.
type Mark struct {
	_      struct{} `cbor:",toarray"`
	Ledger [16]byte
	// Generation is above that of every earlier ledger of the signer's that this one has heard of.
	Generation uint64
	// Start is random for each run of the process, and Count goes up with each write that matters.
	Start, Count uint64
	Tag          [16]byte
}

type start struct {
	_            struct{} `cbor:",toarray"`
	Start, First uint64
}

type history struct {
	_                 struct{} `cbor:",toarray"`
	Ledger            [16]byte
	Generation, Count uint64
	Starts            []start
}

// A Keeper has a ledger's own history, and the marks of its peers.
type Keeper struct {
	store   *ledger.Ledger
	secret  [32]byte
	random  func() uint64
	own     history
	current Mark
	heard   map[ceremony.ID][]Mark
	unsaved map[ceremony.ID]bool
}

// Open begins a new start, and names a ledger that is new.
func Open(store *ledger.Ledger, secret [32]byte, random func() uint64) *Keeper {
	k := &Keeper{store: store, secret: secret, random: random, heard: map[ceremony.ID][]Mark{}, unsaved: map[ceremony.ID]bool{}}
	if store.Get(ledger.State, stateKey, &k.own) {
		k.start()
	} else {
		k.renew(0)
	}
	return k
}

func (k *Keeper) renew(generation uint64) {
	k.own = history{Ledger: [16]byte([]byte(ledger.Number(k.random()) + ledger.Number(k.random()))), Generation: generation}
	k.start()
}

func (k *Keeper) start() {
	k.own.Starts = append(k.own.Starts[max(len(k.own.Starts)-keptStarts+1, 0):], start{Start: k.random(), First: k.own.Count + 1})
	k.Advance()
}

// Advance goes with each commit that changes what this signer has promised.
func (k *Keeper) Advance() {
	k.own.Count++
	k.store.Put(ledger.State, stateKey, k.own)
	k.current = k.tagged(Mark{Ledger: k.own.Ledger, Generation: k.own.Generation, Start: k.own.Starts[len(k.own.Starts)-1].Start, Count: k.own.Count})
}

func (k *Keeper) tagged(m Mark) Mark {
	m.Tag = [16]byte{}
	tag := transcript.Derive(&k.secret, "tutti/service/mark", wire.Marshal(m))
	m.Tag = [16]byte(tag[:])
	return m
}

// Own may be sent once the ledger has been committed.
func (k *Keeper) Own() Mark { return k.current }

// Check reports whether a peer's marks show a moment that this ledger should remember, and
// does not. It then becomes a new ledger in the eyes of its peers.
func (k *Keeper) Check(shown []Mark) (isRenewed bool) {
	for _, m := range shown[:min(len(shown), keptMarks)] {
		if !k.remembers(m) && subtle.ConstantTimeCompare(new(k.tagged(m)).Tag[:], m.Tag[:]) == 1 {
			k.renew(m.Generation + 1)
			isRenewed = true
		}
	}
	return isRenewed
}

func (k *Keeper) remembers(m Mark) bool {
	if m.Ledger != k.own.Ledger {
		return m.Generation < k.own.Generation
	}
	next := slices.IndexFunc(k.own.Starts, func(s start) bool { return s.First > m.Count })
	if next < 0 {
		next = len(k.own.Starts)
	}
	return next == 0 || m.Count <= k.own.Count && k.own.Starts[next-1].Start == m.Start
}

// Of returns the marks to hand back to a peer.
func (k *Keeper) Of(peer ceremony.ID) []Mark {
	marks, known := k.heard[peer]
	if !known {
		k.store.Get(ledger.Marks, string(peer[:]), &marks)
		k.heard[peer] = marks
	}
	return marks
}

// Hear notes a peer's mark.
func (k *Keeper) Hear(peer ceremony.ID, m Mark) {
	marks := slices.Clone(k.Of(peer))
	switch i := slices.IndexFunc(marks, func(old Mark) bool { return old.Start == m.Start }); {
	case i < 0:
		marks = append(marks[max(len(marks)-keptMarks+1, 0):], m)
	case m.Count > marks[i].Count:
		marks[i] = m
	default:
		return
	}
	k.heard[peer], k.unsaved[peer] = marks, true
}

// Save adds the peers' marks to the next commit.
func (k *Keeper) Save() {
	for peer := range k.unsaved {
		k.store.Put(ledger.Marks, string(peer[:]), k.heard[peer])
	}
	clear(k.unsaved)
}
