package member

import (
	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/schemes"
)

// A Peer is a member as the others know it.
type Peer struct {
	Name     string
	Identity ceremony.ID
}

func peerOf(p roster.Peer) Peer { return Peer{p.Name, p.Identity} }

func (p Peer) inner() roster.Peer { return roster.Peer{Name: p.Name, Identity: p.Identity} }

// A Group is what all members confirm before a key exists.
type Group struct {
	// Name is the creator's name for the key.
	Name    string
	Scheme  string
	Curve   curve.Name
	Purpose Purpose
	// Threshold is the number of signers needed.
	Threshold int
	// Members is sorted by name.
	Members []Peer
	// Origin and OldKey are set where the key exists already. OldKey is the public key that must come out.
	Origin Origin
	OldKey []byte
	// Fingerprint is a hash of all of the above, as words to read aloud.
	Fingerprint string
}

// An Origin says where a group's shares come from.
type Origin string

// The origins of shares. Those of a new key have none.
const (
	// Imported shares are dealt from a key that existed outside Tutti, whole or in shares.
	Imported  Origin = "import"
	Refreshed Origin = "refresh"
	Reshared  Origin = "reshare"
)

func groupOf(r roster.Roster) Group {
	g := Group{
		Name: r.Offer.Name, Scheme: r.Offer.Scheme, Curve: r.Offer.Curve, Purpose: r.Offer.Purpose, Threshold: r.Offer.Threshold,
		Members: each(r.Members(), peerOf), OldKey: r.Offer.OldKey(), Fingerprint: r.Fingerprint(),
	}
	if r.Offer.Source != nil {
		g.Origin = Origin(r.Offer.Source.Origin)
	}
	return g
}

// Schemes lists the schemes that [Member.Create] knows. The first is the default.
func Schemes() []string { return schemes.Names() }

// Curves lists the curves that a scheme works on. The first is the default.
func Curves(scheme string) (curves []curve.Name, err error) {
	curves, err = schemes.Curves(scheme)
	return curves, public(err)
}

// IsECDSA reports whether a scheme is known, and makes ECDSA signatures.
func IsECDSA(scheme string) bool { return schemes.IsECDSA(scheme) }
