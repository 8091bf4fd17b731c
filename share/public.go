package share

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/wire"
)

const formatVersion = 1

// MaxHolders is the size of the largest group. It keeps well clear of the sizes
// at which an adaptive attack on threshold Schnorr is conjectured to work.
const MaxHolders = ceremony.MaxParties

// checkThreshold says why a group of this shape cannot exist, if it cannot.
func checkThreshold(holders, threshold int) error {
	switch {
	case holders > MaxHolders:
		return fmt.Errorf("%w: a key has at most %d, not %d", errTooMany, MaxHolders, holders)
	case threshold < 1 || threshold > holders:
		return fmt.Errorf("%w: %d of %d; it must be from 1 to the number of holders", ErrThreshold, threshold, holders)
	}
	return nil
}

// An Epoch names one sharing of a key. Only shares of one epoch work together.
type Epoch struct {
	// Counter is 0 for imported shares and 1 for a new key, and rises with each
	// refresh or reshare.
	Counter uint64
	// Hash covers the run that made the shares, so that two runs from one epoch
	// differ. It is zero for imported shares.
	Hash [32]byte
}

// Public is what all holders know about a shared key. It is valid and immutable.
type Public struct {
	record record
	group  arithmetic
	table  any // the record's Table
}

// A record is the stored form of a Public.
type record struct {
	_         struct{} `cbor:",toarray"`
	Curve     curve.Name
	Threshold int
	Key       []byte
	Positions [][]byte
	Shares    [][]byte
	ChainCode [32]byte
	Counter   uint64
	Hash      [32]byte
	Shifted   bool
}

// Curve returns the group that the key belongs to.
func (p *Public) Curve() curve.Name { return p.record.Curve }

// Threshold returns the number of holders needed to sign.
func (p *Public) Threshold() int { return p.record.Threshold }

// Holders returns the number of shares.
func (p *Public) Holders() int { return len(p.record.Shares) }

// Key returns the public key in the curve's compressed form.
func (p *Public) Key() []byte { return bytes.Clone(p.record.Key) }

// ChainCode returns the chain code for deriving child keys. It never changes.
func (p *Public) ChainCode() [32]byte { return p.record.ChainCode }

// Epoch returns the name of this sharing.
func (p *Public) Epoch() Epoch { return Epoch{p.record.Counter, p.record.Hash} }

// Equal reports whether both describe the same sharing of the same key.
func (p *Public) Equal(other *Public) bool {
	return p == other || p != nil && other != nil && bytes.Equal(p.Marshal(), other.Marshal())
}

// Marshal returns the one encoding of p.
func (p *Public) Marshal() []byte { return wire.MarshalVersion(formatVersion, p.record) }

// ParsePublic decodes what [Public.Marshal] wrote, and checks that the public
// shares are a sharing of the key with exactly the stated threshold.
func ParsePublic(data []byte) (*Public, error) {
	var r record
	if err := wire.UnmarshalVersion(formatVersion, data, &r); err != nil {
		return nil, err
	}
	return r.validate(false)
}

// missing also catches the zero value, which no constructor returns.
func (p *Public) missing() bool { return p == nil || p.group == nil }

// checkSuccessor says why no epoch can follow p, if none can.
func (p *Public) checkSuccessor() error {
	switch {
	case p.missing():
		return errNoShare
	case p.record.Shifted:
		return ErrShifted
	case p.record.Counter == math.MaxUint64:
		return errors.New("the epoch counter is at its limit")
	}
	return nil
}
