package member

import (
	"maps"
	"slices"
	"sync"

	"github.com/tutti/tutti/scheme/dkls"
	"github.com/tutti/tutti/share"
)

// maxLinkedKeys bounds the memory that links take, at 25 KB a peer and key.
const maxLinkedKeys = 1024

// linkCache keeps DKLs23 signers, with their links, for as long as the process runs.
type linkCache struct {
	mu    sync.Mutex
	keys  map[string]*linkedKey // by the key's name
	clock int
}

type linkedKey struct {
	epoch    [32]byte
	signer   *dkls.Signer
	lastUsed int
	// stored holds the bans that were seen in the vault. Only those can have been lifted there.
	stored map[int]bool
}

// link swaps a holding's new signer for the one with this epoch's links, brings
// that in line with the vault's bans, and returns those.
func (m *Member) link(k *keyRecord, h *holding) (banned []int, err error) {
	if h.dkls == nil {
		return nil, nil
	}
	c := &m.links
	c.mu.Lock()
	defer c.mu.Unlock()
	bans, err := m.bans(k)
	if err != nil {
		return nil, err
	}
	entry, err := c.entry(k, h.share)
	if err != nil {
		return nil, err
	}
	for member := range entry.stored {
		if _, still := bans[member]; !still {
			entry.signer.Unban(member)
			delete(entry.stored, member)
		}
	}
	for member := range bans {
		entry.signer.Ban(member)
		entry.stored[member] = true
	}
	h.dkls = entry.signer
	return slices.Sorted(maps.Keys(bans)), nil
}

// entry never takes back a signer that it has let go, whose bans it no longer knows.
func (c *linkCache) entry(k *keyRecord, own *share.Share) (*linkedKey, error) {
	entry := c.keys[k.Name]
	if entry == nil || entry.epoch != k.Transcript {
		if entry != nil {
			entry.signer.DropLinks()
		}
		fresh, err := dkls.NewSigner(own)
		if err != nil {
			return nil, err
		}
		c.makeRoom()
		entry = &linkedKey{epoch: k.Transcript, signer: fresh, stored: map[int]bool{}}
		c.keys[k.Name] = entry
	}
	c.clock++
	entry.lastUsed = c.clock
	return entry, nil
}

// makeRoom lets go of the signers that have rested longest. Runs in flight keep theirs.
func (c *linkCache) makeRoom() {
	if c.keys == nil {
		c.keys = map[string]*linkedKey{}
	}
	if len(c.keys) >= maxLinkedKeys {
		maps.DeleteFunc(c.keys, func(_ string, entry *linkedKey) bool { return entry.lastUsed <= c.clock-maxLinkedKeys/2 })
	}
}

// dropLinks erases the links of a key whose shares have been replaced.
func (m *Member) dropLinks(k *keyRecord) {
	c := &m.links
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry := c.keys[k.Name]; entry != nil && (entry.epoch != k.Transcript || len(k.Share) == 0) {
		entry.signer.DropLinks()
		delete(c.keys, k.Name)
	}
}

// ban makes a ban durable that the signer already holds in memory.
func (m *Member) ban(k *keyRecord, member int, cause error) error {
	c := &m.links
	c.mu.Lock()
	defer c.mu.Unlock()
	err := m.storeBan(k, member, cause)
	if entry := c.keys[k.Name]; err == nil && entry != nil && entry.epoch == k.Transcript {
		entry.stored[member] = true
	}
	return err
}
