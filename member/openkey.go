package member

import (
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/crypto/pair"
	"github.com/tutti/tutti/internal/live"
	"github.com/tutti/tutti/member/internal/vault"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/share/derive"
)

// An openKey implements [live.Holding].
type openKey struct {
	member  *Member
	record  *keyRecord
	holding *holding
	channel *ceremony.Channel
	peers   []Peer
	place   int
	file    fs.FileInfo
	// locked is set with the signer's own lock, which [Member.Unlock] cannot reach.
	locked atomic.Bool
}

// OpenKey is for package service.
func (m *Member) OpenKey(permit custody.Permit, name string) (Key, live.Holding, error) {
	permit.Require()
	name = cleanName(name)
	file, _ := m.vault.Stat(vault.Keys, name) // reading explains any error
	k, h, err := m.held(name)
	if err == nil {
		err = h.addModuli(k.Moduli, m.guard(k))
	}
	if err != nil {
		return Key{}, nil, classify(err)
	}
	m.dropLinks(k)
	key := k.describe(m.Identity())
	return key, &openKey{
		member: m, record: k, holding: h, channel: k.channel().Sub([]byte("live")),
		peers: key.Group.Members, place: k.Roster.index(m.Identity()), file: file,
	}, nil
}

// SomeKeys is for package service. It names up to limit keys, in no order, without reading the others.
func (m *Member) SomeKeys(permit custody.Permit, limit int) ([]string, error) {
	permit.Require()
	records, err := vault.Some[keyRecord](m.vault, vault.Keys, limit)
	var names []string
	for _, k := range records {
		names = append(names, k.Name)
	}
	return names, err
}

// Home is for package service. It returns the folder's absolute path.
func (m *Member) Home(permit custody.Permit) string {
	permit.Require()
	return m.home
}

// Pair is for package service: this member's side of a line to another.
func (m *Member) Pair(permit custody.Permit, peer ceremony.ID) (*pair.Pair, error) {
	permit.Require()
	seed := m.vault.IdentitySeed()
	defer clear(seed[:])
	return pair.New(&seed, peer)
}

func (k *openKey) Place() int                  { return k.place }
func (k *openKey) Shares() []byte              { return k.record.Transcript[:] }
func (k *openKey) PayloadKey() *payload.Key    { return k.holding.payloadKey() }
func (k *openKey) IsQuorum(signers []int) bool { return k.record.isQuorum(signers) }

func (k *openKey) IsStale() bool {
	file, err := k.member.vault.Stat(vault.Keys, k.record.Name)
	return k.locked.Load() || err != nil || !os.SameFile(file, k.file) || !file.ModTime().Equal(k.file.ModTime())
}

func (k *openKey) DropLinks(all bool) {
	k.member.dropLinks(k.record)
	if !all {
		return
	}
	c := &k.member.links
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry := c.keys[k.record.Name]; entry != nil {
		entry.signer.DropLinks()
	}
}

func (k *openKey) Child(path derive.Path) ([]byte, error) {
	child, _, err := k.holding.descend(path)
	if err != nil {
		return nil, err
	}
	return k.holding.scheme.publicKey(child), nil
}

func (k *openKey) Banned() (members []int, err error) {
	if !k.holding.scheme.isECDSA() {
		return nil, nil
	}
	bans, err := k.member.bans(k.record)
	for member := range bans {
		members = append(members, member)
	}
	if err == nil {
		err = k.member.checkLock(k.record)
	}
	return members, err
}

// prepared implements [live.Work].
type prepared struct {
	summary *payload.Summary
	body    payloadBody
	work    *work
}

func (k *openKey) Prepare(p live.Payload) (live.Work, error) {
	body := payloadBody{Kind: k.record.Roster.Offer.Purpose, Data: p.Data, Path: p.Path, Prehashed: p.Prehashed, Params: p.Params}
	ready := &prepared{body: body}
	err := body.checkSize()
	if err == nil {
		ready.work, err = k.holding.plan(body, body.claimedWallet()...)
	}
	if err != nil {
		return nil, classify(err)
	}
	if decoded := ready.work.decoded; decoded != nil {
		ready.summary = new(decoded.Describe())
	}
	return ready, nil
}

func (p *prepared) Summary() *payload.Summary { return p.summary }

func (p *prepared) Finish(signatures []byte) (all []live.Signature, _ *payload.Output, err error) {
	first, err := p.work.finish(signatures)
	if err != nil {
		return nil, nil, err
	}
	for _, s := range append([]*Signature{first}, first.More...) {
		one := live.Signature{PublicKey: s.PublicKey, Bytes: s.Bytes}
		if s.ECDSA != nil {
			one.Digest, one.RecoveryID = s.ECDSA.Digest[:], &s.ECDSA.RecoveryID
		}
		all = append(all, one)
	}
	return all, first.Output, nil
}

func (p *prepared) Paths() (paths []derive.Path) {
	for _, j := range p.work.jobs {
		paths = append(paths, j.path)
	}
	return paths
}

func (p *prepared) Presignable() (path derive.Path, ok bool) {
	first := p.work.jobs[0]
	return first.path, p.work.scheme.name == schemeCGGMP && len(p.work.jobs) == 1 && first.hash != 0
}
