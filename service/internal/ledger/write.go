package ledger

import (
	"bytes"
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/service/internal/audit"
)

const (
	maxBatch = 1024
	// A ledger is busy if a write has had busyBatch changes. It then lets the next
	// gather, the longer the busier, since a sync costs as much for one as for many.
	busyBatch  = 4
	gatherEach = time.Millisecond
	maxGather  = 20 * time.Millisecond
)

// A Change is written whole or not at all, after its entries of the audit log.
type Change struct {
	Entries []audit.Entry

	Request [32]byte
	Record  *Record

	// Spend is stored under Content, in place of any earlier one, and queued for the peers in ShareWith.
	Content   [32]byte
	Spend     *Spend
	ShareWith []ceremony.ID

	Peer     ceremony.ID
	Received *Cursor
}

type pending struct {
	Change
	record []byte // encoded at once, so that the caller may go on changing it
	done   func(error)
}

// Queue writes a change with whatever else is waiting, in the order of the calls,
// and then calls done, which must not block. It may be nil.
func (l *Ledger) Queue(change Change, done func(error)) {
	p := pending{Change: change, done: done}
	if change.Record != nil {
		p.Record, p.record = &Record{Created: change.Record.Created}, encode(change.Record)
	}
	l.changes <- p
}

// Commit returns once the change is on the disk.
func (l *Ledger) Commit(change Change) error {
	done := make(chan error, 1)
	l.Queue(change, func(err error) { done <- err })
	return <-done
}

// write shares each sync among all the changes that came during the one before.
func (l *Ledger) write() {
	defer close(l.stopped)
	// Once a spend is lost no cursor may pass it, so that its peer sends it again after a restart.
	lostSpend := false
	for first := range l.changes {
		batch, entries := []pending{first}, first.Entries
		for len(l.changes) > 0 && len(batch) < maxBatch {
			next := <-l.changes
			batch, entries = append(batch, next), append(entries, next.Entries...)
		}
		err := l.Audit.Append(entries...)
		if err == nil {
			err = l.db.Update(func(tx *bolt.Tx) (err error) {
				for _, p := range batch {
					if lostSpend {
						p.Received = nil
					}
					err = errors.Join(err, p.apply(tx))
				}
				return err
			})
		}
		for _, p := range batch {
			lostSpend = lostSpend || err != nil && p.Spend != nil
			if p.done != nil {
				p.done(err)
			}
		}
		if len(batch) >= busyBatch {
			time.Sleep(min(time.Duration(len(batch))*gatherEach, maxGather))
		}
	}
}

func (p *pending) apply(tx *bolt.Tx) (err error) {
	put := func(bucket, key, value []byte) { err = errors.Join(err, tx.Bucket(bucket).Put(key, value)) }
	if p.Record != nil {
		if tx.Bucket(recordsBucket).Get(p.Request[:]) == nil {
			put(agesBucket, timed(p.Record.Created, p.Request), []byte{})
		}
		put(recordsBucket, bytes.Clone(p.Request[:]), p.record)
	}
	if p.Received != nil {
		put(receivedBucket, p.Peer[:], encode(p.Received))
	}
	if p.Spend == nil {
		return err
	}
	key := bytes.Clone(tx.Bucket(countedBucket).Get(p.Content[:]))
	if later := timed(p.Spend.At, p.Content); bytes.Compare(later, key) > 0 {
		if key != nil {
			err = errors.Join(err, tx.Bucket(spendsBucket).Delete(key))
		}
		key = later
		put(countedBucket, p.Content[:], key)
		put(spendsBucket, key, encode(p.Spend))
	}
	for _, peer := range p.ShareWith {
		var number uint64
		if stored := tx.Bucket(numbersBucket).Get(peer[:]); stored != nil {
			err = errors.Join(err, decode(stored, &number))
		}
		put(numbersBucket, peer[:], encode(number+1))
		put(sharedBucket, numbered(peer[:], number+1), key)
	}
	return err
}

// Prune forgets a bounded number of requests from before a time, and reports whether more are left.
func (l *Ledger) Prune(before time.Time) (more bool, err error) {
	limit, budget := timed(before.UnixMilli(), [32]byte{}), maxBatch
	err = l.db.Update(func(tx *bolt.Tx) (err error) {
		expire := func(index []byte, forget func(id [32]byte) error) {
			c := tx.Bucket(index).Cursor()
			for key, _ := c.First(); key != nil && bytes.Compare(key, limit) < 0 && budget > 0 && err == nil; key, _ = c.First() {
				id := [32]byte(key[8:])
				err, budget = errors.Join(c.Delete(), forget(id)), budget-1
			}
		}
		expire(agesBucket, func(id [32]byte) error {
			var record Record
			if decode(tx.Bucket(recordsBucket).Get(id[:]), &record) == nil && record.Created >= before.UnixMilli() {
				return tx.Bucket(agesBucket).Put(timed(record.Created, id), []byte{})
			}
			return tx.Bucket(recordsBucket).Delete(id[:])
		})
		expire(spendsBucket, func(id [32]byte) error { return tx.Bucket(countedBucket).Delete(id[:]) })
		return errors.Join(err, tx.Bucket(numbersBucket).ForEach(func(peer, _ []byte) (err error) {
			c := tx.Bucket(sharedBucket).Cursor()
			for key, spend := c.Seek(peer); bytes.HasPrefix(key, peer) && bytes.Compare(spend, limit) < 0 && budget > 0 && err == nil; key, spend = c.Seek(peer) {
				err, budget = c.Delete(), budget-1
			}
			return err
		}))
	})
	return budget == 0, err
}
