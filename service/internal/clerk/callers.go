package clerk

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/auth"
	"github.com/tutti/tutti/service/internal/books"
	"github.com/tutti/tutti/service/internal/call"
	"github.com/tutti/tutti/service/internal/group"
	"github.com/tutti/tutti/service/internal/ledger"
	"github.com/tutti/tutti/service/internal/refusal"
)

const callersKey = "callers"

// formerCallers has every key that a caller has had. One that has been replaced
// gets nothing signed, but what others have signed for it must still be counted.
type formerCallers []callerKey

type callerKey struct {
	_    struct{} `cbor:",toarray"`
	Name string
	Key  []byte
	// Until is when it was replaced, in Unix seconds, or 0.
	Until int64
}

// update returns the callers who have a new key.
func (f *formerCallers) update(store *ledger.Ledger, callers map[string]ed25519.PublicKey, now time.Time, retention time.Duration) (added []string) {
	for _, name := range slices.Sorted(maps.Keys(callers)) {
		if !slices.ContainsFunc(*f, func(k callerKey) bool { return k.Name == name && bytes.Equal(k.Key, callers[name]) }) {
			added = append(added, name)
		}
	}
	isCurrent := func(k callerKey) bool { return bytes.Equal(callers[k.Name], k.Key) }
	kept := slices.DeleteFunc(*f, func(k callerKey) bool { return isCurrent(k) || k.Until != 0 && k.Until < now.Add(-2*retention).Unix() })
	for i := range kept {
		if kept[i].Until == 0 {
			kept[i].Until = now.Unix()
		}
	}
	for _, name := range slices.Sorted(maps.Keys(callers)) {
		kept = append(kept, callerKey{Name: name, Key: callers[name]})
	}
	*f = kept
	store.Put(ledger.State, callersKey, kept)
	return added
}

// These name why a signer has had to pass over what others may have signed.
func callerCause(name string) string { return "caller " + name }
func keyCause(name string) string    { return "key " + name }

func (c *Clerk) missCaller(g *group.Group, signed call.Call) {
	if r, err := call.Parse(signed); err == nil {
		g.Miss(callerCause(r.Caller))
	}
}

// verify takes a caller's present key, or an earlier one for a call that could be from its time.
func (c *Clerk) verify(signed call.Call) (*call.Request, error) {
	r, err := call.Verify(signed, c.rules.Callers)
	for i := 0; i < len(c.former) && errors.Is(err, auth.ErrUnknownCaller); i++ {
		if k := c.former[i]; k.Until != 0 {
			if old, oldErr := call.Verify(signed, map[string]ed25519.PublicKey{k.Name: k.Key}); oldErr == nil && old.Expires.Unix() <= k.Until+int64(api.MaxLifetime/time.Second) {
				return old, nil
			}
		}
	}
	return r, err
}

func (c *Clerk) isRevoked(r *call.Request) bool {
	return len(r.CallerKey) == 0 || !r.CallerKey.Equal(c.rules.Callers[r.Caller])
}

// checkCall fails once the call has expired, or its caller's key has been withdrawn.
func (c *Clerk) checkCall(r *call.Request) error {
	if c.isRevoked(r) {
		return refusal.New(api.CodeUnauthenticated, "the caller's key is no longer known")
	}
	return r.CheckTime(c.wall)
}

// recall decodes a stored call, which was verified when it was stored.
func (c *Clerk) recall(record *books.Record) (*call.Decoded, error) {
	r, err := c.verify(record.Call)
	if err != nil {
		r, err = call.Parse(record.Call)
	}
	if err != nil {
		return nil, err
	}
	key, err := c.key(r.Body.Key)
	if err != nil {
		return nil, err
	}
	return r.Decode(key)
}

// read notes what a key that could be opened has made of a call. d is nil if that was nothing.
func (c *Clerk) read(record *books.Record, d *call.Decoded) {
	if d != nil {
		record.Read(c.rules.Policy.Declare(d.Facts))
	}
	record.IsRead = true
}

// readStored is for a record from when its key could not be opened, or from format 1.
func (c *Clerk) readStored(record *books.Record) {
	r, err := call.Parse(record.Call)
	if err != nil {
		c.read(record, nil)
	} else if key, err := c.key(record.Key); err == nil {
		d, _ := r.Decode(key)
		c.read(record, d)
	}
}
