package member

import (
	"context"

	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/member/internal/keygen"
	"github.com/tutti/tutti/member/internal/request"
)

// A Change is what a reshare does to a group. Removing and adding one name
// replaces that member, which is also how a lost share is repaired.
type Change struct {
	Remove []string
	// Add lists the newcomers, who join by invite. One with a zero Identity is
	// matched by name alone, and the members then confirm the roster.
	Add []Peer
	// Threshold is the new number of signers needed; 0 keeps it.
	Threshold int
	// Scheme moves an ECDSA key to another ECDSA scheme; empty keeps it.
	Scheme string
}

// A Proposal is a member's wish for new shares of a key.
type Proposal struct {
	Origin Origin
	// Keep and Add are the new group, and Remove is who leaves it.
	Keep, Add, Remove       []Peer
	OldThreshold, Threshold int
	OldScheme, Scheme       string
}

// Refresh gives every member a new share of the same key, so that shares stolen
// before and after it do not fit together. All members must approve.
func (m *Member) Refresh(ctx context.Context, key string, options Options) (*Key, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	return m.made(keygen.Propose(ctx, m.home(), key, roster.Refreshed, request.Change{}, options.inner()))
}

// Reshare moves a key to a changed group, all or nothing. Everyone in the new
// group must take part, and a quorum of the old. [Trace.Invite] gets the invite
// for newcomers. It revokes nothing: a quorum of old shares still makes the key.
func (m *Member) Reshare(ctx context.Context, key string, change Change, options Options) (*Key, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	inner := request.Change{Remove: change.Remove, Add: each(change.Add, Peer.inner), Threshold: change.Threshold, Scheme: change.Scheme}
	return m.made(keygen.Propose(ctx, m.home(), key, roster.Reshared, inner, options.inner()))
}
