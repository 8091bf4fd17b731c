// Package live is what package member lends to the unattended signer, which does
// its own approving, storing and sending. It is internal, so it promises nothing.
package live

import (
	"context"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/scheme/cggmp"
	"github.com/tutti/tutti/share/derive"
)

// CleanName gives the one spelling under which a name is stored.
func CleanName(name string) string { return norm.NFC.String(strings.TrimSpace(name)) }

// A Holding is one epoch of a member's share, in memory. It is safe for concurrent use.
type Holding interface {
	// Place is this member's in the group.
	Place() int
	// Shares identifies the epoch, alike for all members.
	Shares() []byte
	// DropLinks erases the DKLs23 links of the key's other epochs, or of all.
	DropLinks(all bool)
	// IsStale holds once the stored key has changed, as when another process refreshes it.
	IsStale() bool
	PayloadKey() *payload.Key
	// Child returns the public key at a path.
	Child(derive.Path) ([]byte, error)
	// IsQuorum holds for just enough members, in ascending order.
	IsQuorum(signers []int) bool
	// Banned lists the members with whom this one will not sign. It fails if the key is locked.
	Banned() ([]int, error)

	// Prepare decodes a payload of the key's purpose.
	Prepare(Payload) (Work, error)
	// Hold offers a request to the home's operator, unless it has been before, and
	// returns the decision so far. The id must cover all of the request.
	Hold(id [16]byte, from string, w Work, expires time.Time) (Decision, error)
	// Release withdraws a held request.
	Release(id [16]byte) error

	// Sign starts a run, and returns its first envelopes. All signers give the same
	// attempt, which no other run has, and the same presignature or none.
	Sign(ctx context.Context, attempt []byte, signers []int, w Work, presignature *cggmp.Presignature) (Run, [][]byte, error)
	// Presign is like Sign, for a presignature of a cggmp24 key.
	Presign(ctx context.Context, attempt []byte, signers []int, path derive.Path) (Run, [][]byte, error)
}

// A Payload is member's, less the kind.
type Payload struct {
	Data      []byte
	Path      derive.Path
	Prehashed bool
	Params    map[string]string
}

// Work is a payload that a key can sign, in any of its epochs.
type Work interface {
	// Summary is nil for a plain message.
	Summary() *payload.Summary
	// Paths lists those of the keys that would sign.
	Paths() []derive.Path
	// Presignable returns the path of the one presignature that could sign the payload.
	Presignable() (path derive.Path, ok bool)
	// Finish verifies the signatures that a run has made, here or elsewhere. A plain message has no output.
	Finish(signatures []byte) ([]Signature, *payload.Output, error)
}

// A Signature has been verified.
type Signature struct {
	PublicKey, Bytes []byte
	// These two are for ECDSA only.
	Digest     []byte
	RecoveryID *byte
}

// A Run is one attempt, all in memory. Its caller carries the envelopes to the
// other signers. It is not safe for concurrent use.
type Run interface {
	// Receive returns the envelopes to send, also with an error. An error ends the
	// run, and any ban that it calls for is stored by then.
	Receive(envelope []byte) ([][]byte, error)
	// Missing lists the members for whom the run waits.
	Missing() []int
	Done() bool
	// Stop erases the secrets of an unfinished run.
	Stop()
	// Signatures returns what [Work.Finish] takes.
	Signatures() []byte
	// Presignature returns the result of [Holding.Presign].
	Presignature() *cggmp.Presignature
}

// A Decision is a person's answer to a held request. It is stored.
type Decision int

// The decisions.
const (
	Undecided Decision = iota
	Approved
	Declined
)
