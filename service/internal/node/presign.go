package node

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/share/derive"
)

const (
	// maxPools bounds the keys, paths and quorums for which a node presigns.
	maxPools = 64
	// maxLent bounds the presignatures that are kept for any one leader.
	maxLent = 4096
	// maxEarly bounds the frames of any one peer that wait for their run to start.
	maxEarly        = 16
	presignPatience = time.Minute
)

// A presigner makes presignatures in the background, one at a time, for the
// keys, paths and quorums that this node has lately led a signature with.
type presigner struct {
	node *Node
	wake chan struct{}

	mu    sync.Mutex
	pools []*pool // the most recently used last
	// lent holds, oldest first, those that only a peer may call for.
	lent map[*peer][]loan
	runs map[[32]byte]chan arrival
	// following has the leaders in whose run this node is.
	following map[*peer]int
	// early has what other signers have sent for runs whose start is still on its way.
	early map[*peer][]arrival
}

type loan struct {
	*schemes.Presignature
	key *Key
}

type pool struct {
	name    string
	key     *Key
	path    derive.Path
	signers []int
	ready   []*schemes.Presignature
}

func newPresigner(n *Node) *presigner {
	return &presigner{
		node: n, wake: make(chan struct{}, 1),
		lent: map[*peer][]loan{}, runs: map[[32]byte]chan arrival{}, following: map[*peer]int{},
		early: map[*peer][]arrival{},
	}
}

func (p *presigner) count() (ready int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, pool := range p.pools {
		ready += len(pool.ready)
	}
	return ready
}

func poolName(key *Key, path derive.Path, signers []int) string {
	return fmt.Sprintf("%q %x %v %v", key.Name, key.Transcript, path, signers)
}

// take returns nil if none is ready, and has more made either way.
func (p *presigner) take(r *request, signers []int) (taken *schemes.Presignature) {
	path, ok := r.prepared.Presignable() // as of the epoch in which the request came
	if !ok || !r.key.Scheme.Presigns || p.node.config.Presignatures == 0 || len(signers) < 2 {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	used := &pool{name: poolName(r.key, path, signers), key: r.key, path: path, signers: signers}
	if i := slices.IndexFunc(p.pools, func(known *pool) bool { return known.name == used.name }); i >= 0 {
		used = p.pools[i]
		p.pools = slices.Delete(p.pools, i, i+1)
	}
	p.drop(func(old *pool) bool {
		return old.key.Name == r.key.Name && !bytes.Equal(old.key.Transcript, r.key.Transcript) || len(p.pools) >= maxPools && old == p.pools[0]
	})
	if p.pools = append(p.pools, used); len(used.ready) > 0 {
		taken, used.ready = used.ready[0], used.ready[1:]
	}
	select {
	case p.wake <- struct{}{}:
	default:
	}
	return taken
}

func (p *presigner) drop(unwanted func(*pool) bool) {
	var kept []*pool
	for _, pool := range p.pools {
		if !unwanted(pool) {
			kept = append(kept, pool)
			continue
		}
		for _, presignature := range pool.ready {
			presignature.Discard()
		}
	}
	p.pools = kept
}

// forget drops all that were made with these signers.
func (p *presigner) forget(r *request, signers []int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.drop(func(pool *pool) bool { return pool.key.Name == r.key.Name && slices.Equal(pool.signers, signers) })
}

// dropOutdated erases those of an earlier epoch. They cannot sign, but a whole one gives
// the key, so a half must not outlive the refresh that answers a theft of the other.
func (p *presigner) dropOutdated() {
	verdicts := map[*Key]bool{}
	isOutdated := func(key *Key) bool {
		if _, known := verdicts[key]; !known {
			current, err := p.node.Key(key.Name)
			verdicts[key] = err != nil || !bytes.Equal(current.Transcript, key.Transcript)
		}
		return verdicts[key]
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.drop(func(pool *pool) bool { return isOutdated(pool.key) })
	for leader, loans := range p.lent {
		p.lent[leader] = slices.DeleteFunc(loans, func(lent loan) bool {
			if isOutdated(lent.key) {
				lent.Discard()
			}
			return isOutdated(lent.key)
		})
	}
}

// claim gives out a presignature once, to the leader for whom it was made.
func (p *presigner) claim(leader *peer, id []byte) *schemes.Presignature {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.lent[leader], func(lent loan) bool { return bytes.Equal(new(lent.ID())[:], id) })
	if i < 0 {
		return nil
	}
	claimed := p.lent[leader][i]
	p.lent[leader] = slices.Delete(p.lent[leader], i, i+1)
	return claimed.Presignature
}
