// Package ledger is what a signer must remember of requests: enough to answer
// each id the same way, and to keep to its limits. It holds no secret.
package ledger

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/atomicfile"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/service/internal/audit"
)

// The files in a ledger's folder.
const (
	databaseFile = "ledger.db"
	AuditFile    = "audit.log"
)

const formatVersion = 1

// The buckets, with their keys and values.
var (
	metaBucket     = []byte("meta")     // "id": this ledger's own
	recordsBucket  = []byte("records")  // request: record
	agesBucket     = []byte("ages")     // time, request: nothing
	countedBucket  = []byte("counted")  // content: the key in spends
	spendsBucket   = []byte("spends")   // time, content: spend
	sharedBucket   = []byte("shared")   // peer, number: the key in spends
	numbersBucket  = []byte("numbers")  // peer: the last number in shared
	receivedBucket = []byte("received") // peer: cursor
)

// A Call is a request to sign, as its caller sent it.
type Call struct {
	_             struct{} `cbor:",toarray"`
	Authorization string
	Body          []byte
}

// A Record is all that is known of one caller's id.
type Record struct {
	Content [32]byte `cbor:"1,keyasint"`
	Call    Call     `cbor:"2,keyasint"`
	// Created is in milliseconds. The record is pruned by it, so a late retry moves it on.
	Created int64 `cbor:"3,keyasint"`
	// Nonces are those of the latest calls.
	Nonces [][16]byte `cbor:"4,keyasint"`
	// Joined is set before this signer takes part in a run. Denial is a promise never to.
	Joined bool    `cbor:"5,keyasint"`
	Denial *Denial `cbor:"6,keyasint,omitempty"`
	// Signatures was accepted in the attempt Accepted, and no attempt below
	// Promised may replace it. Once a quorum has accepted it, it is Chosen.
	Promised   uint64 `cbor:"7,keyasint"`
	Accepted   uint64 `cbor:"8,keyasint"`
	Signatures []byte `cbor:"9,keyasint"`
	Chosen     bool   `cbor:"10,keyasint"`
	// Verdict is set once so many have denied the request that no quorum is left.
	Verdict *Denial `cbor:"11,keyasint,omitempty"`
	// Withheld says that no run which this signer has joined got more than its greeting.
	Withheld bool `cbor:"12,keyasint,omitempty"`
}

// Helped reports whether anyone could hold a signature thanks to this signer.
func (r *Record) Helped() bool { return r.Joined && !r.Withheld || len(r.Signatures) > 0 }

// A Denial names the signer and the rule that refused a request.
type Denial struct {
	_                    struct{} `cbor:",toarray"`
	Signer, Rule, Reason string
}

// A Spend is a request that some signer has begun to sign, and that limits count.
type Spend struct {
	_    struct{} `cbor:",toarray"`
	At   int64    // of its latest run, in milliseconds
	Call Call
	// Allowed says that the holder's own policy did so at the time.
	Allowed bool
}

// A Cursor is how many of a peer's spends have arrived, from which of its ledgers.
type Cursor struct {
	_      struct{} `cbor:",toarray"`
	Ledger [16]byte
	Number uint64
}

// A Ledger is safe for concurrent use, by one process.
type Ledger struct {
	// ID tells peers when a ledger has been replaced by an empty one.
	ID    [16]byte
	Audit *audit.Log

	db      *store
	changes chan pending
	stopped chan struct{}
}

// File returns the path of a state folder's ledger.
func File(dir string) string { return filepath.Join(dir, databaseFile) }

// InUse reports whether a service has a state folder's ledger open, or may have.
// It asks through bbolt, whose lock on Windows is not where other libraries look.
func InUse(dir string) bool {
	db, err := openStore(File(dir), bolt.Options{ReadOnly: true, Timeout: time.Nanosecond})
	if err == nil {
		_ = db.Close()
	}
	return errors.Is(err, errInUse) || errors.Is(err, fs.ErrPermission)
}

// Open makes the folder and its files if need be.
func Open(dir string) (*Ledger, error) {
	if err := atomicfile.MkdirPrivate(dir); err != nil {
		return nil, err
	}
	path := File(dir)
	db, err := openStore(path, bolt.Options{Timeout: 5 * time.Second, FreelistType: bolt.FreelistMapType})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	l := &Ledger{db: db, changes: make(chan pending, maxBatch), stopped: make(chan struct{})}
	if err = db.Update(l.prepare); err == nil {
		l.Audit, err = audit.Open(filepath.Join(dir, AuditFile))
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	syncFolder(dir)
	go l.write()
	return l, nil
}

// syncFolder keeps new files through a power cut, on systems that can.
func syncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
}

func (l *Ledger) prepare(tx *bolt.Tx) error {
	for _, name := range [][]byte{metaBucket, recordsBucket, agesBucket, countedBucket, spendsBucket, sharedBucket, numbersBucket, receivedBucket} {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	meta := tx.Bucket(metaBucket)
	if stored := meta.Get([]byte("id")); stored != nil {
		return wire.UnmarshalVersion(formatVersion, stored, &l.ID)
	}
	rand.Read(l.ID[:])
	return meta.Put([]byte("id"), wire.MarshalVersion(formatVersion, l.ID))
}

// Close writes what is pending. No change may follow.
func (l *Ledger) Close() error {
	close(l.changes)
	<-l.stopped
	return errors.Join(l.db.Close(), l.Audit.Close())
}

func (l *Ledger) get(bucket, key []byte, value any) (found bool, err error) {
	err = l.db.View(func(tx *bolt.Tx) error {
		stored := tx.Bucket(bucket).Get(key)
		if found = stored != nil; found {
			return decode(stored, value)
		}
		return nil
	})
	return found, err
}

// Record returns nil for a request that has none.
func (l *Ledger) Record(request [32]byte) (*Record, error) {
	record := new(Record)
	if found, err := l.get(recordsBucket, request[:], record); !found || err != nil {
		return nil, err
	}
	return record, nil
}

// Counted returns the time of the spend with this content, or the zero time.
func (l *Ledger) Counted(content [32]byte) (at time.Time, err error) {
	err = l.db.View(func(tx *bolt.Tx) error {
		if key := tx.Bucket(countedBucket).Get(content[:]); key != nil {
			at = time.UnixMilli(int64(binary.BigEndian.Uint64(key)))
		}
		return nil
	})
	return at, err
}

// Cursors returns how far this signer has read a peer's spends, and how many it has for that peer.
func (l *Ledger) Cursors(peer ceremony.ID) (received Cursor, shared uint64, err error) {
	_, receivedErr := l.get(receivedBucket, peer[:], &received)
	_, sharedErr := l.get(numbersBucket, peer[:], &shared)
	return received, shared, errors.Join(receivedErr, sharedErr)
}

func numbered(prefix []byte, number uint64) []byte {
	return binary.BigEndian.AppendUint64(prefix[:len(prefix):len(prefix)], number)
}

func timed(at int64, id [32]byte) []byte { return append(numbered(nil, uint64(max(at, 0))), id[:]...) }

// Spends visits those since a time, oldest first.
func (l *Ledger) Spends(since time.Time, visit func(Spend)) error {
	return l.db.View(func(tx *bolt.Tx) error {
		c := tx.Bucket(spendsBucket).Cursor()
		for key, value := c.Seek(timed(since.UnixMilli(), [32]byte{})); key != nil; key, value = c.Next() {
			var spend Spend
			if err := decode(value, &spend); err != nil {
				return err
			}
			visit(spend)
		}
		return nil
	})
}

// Shared returns a peer's next spends after a number, the number that they reach,
// and the last that there is.
func (l *Ledger) Shared(peer ceremony.ID, after uint64) (spends []Spend, through, last uint64, err error) {
	const maxSpends, maxSize = 256, 1 << 20
	err = l.db.View(func(tx *bolt.Tx) error {
		if stored := tx.Bucket(numbersBucket).Get(peer[:]); stored != nil {
			if err := decode(stored, &last); err != nil {
				return err
			}
		}
		if through = last; after >= last {
			return nil
		}
		c, size := tx.Bucket(sharedBucket).Cursor(), 0
		for key, value := c.Seek(numbered(peer[:], after+1)); key != nil && ceremony.ID(key) == peer; key, value = c.Next() {
			if len(spends) == maxSpends || size > maxSize {
				through = binary.BigEndian.Uint64(key[len(peer):]) - 1
				break
			}
			latest := tx.Bucket(countedBucket).Get(value[8:])
			if latest == nil {
				continue // pruned
			}
			var spend Spend
			stored := tx.Bucket(spendsBucket).Get(latest)
			if err := decode(stored, &spend); err != nil {
				return err
			}
			spends, size = append(spends, spend), size+len(stored)
		}
		return nil
	})
	return spends, through, last, err
}
