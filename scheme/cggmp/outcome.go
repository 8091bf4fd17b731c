package cggmp

import (
	"bytes"

	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/drive"
)

type driver = drive.Driver

type pausable struct{ drive.Pausable }

// Err returns what is wrong with the constructor's arguments, if anything. No run
// then starts. A run that fails later reports that itself.
func (p pausable) Err() error { return p.Plan().Err }

type outcome struct{ result *cosign.Result }

// PublicKey returns the compressed key under which the signature verifies, or
// nil if the run cannot start.
func (o outcome) PublicKey() []byte { return bytes.Clone(o.result.Key) }

// Signature returns the verified r ‖ s, with low s, or nil until the run is done.
func (o outcome) Signature() []byte { return bytes.Clone(o.result.Signature) }

// RecoveryID returns the two bits that recover the key from the signature, and
// whether the run is done.
func (o outcome) RecoveryID() (id byte, done bool) {
	return o.result.RecoveryID, o.result.Signature != nil
}
