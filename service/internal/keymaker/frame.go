package keymaker

import (
	"slices"

	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/refusal"
)

// A Frame is a question, or the report that answers it.
type Frame struct {
	_ struct{} `cbor:",toarray"`
	// Poll is drawn for each question, since the relay can replay a frame.
	Poll     [16]byte
	Question *question
	Report   *report
}

// A question asks how far a name has come: that of a call, or else Name.
type question struct {
	_    struct{} `cbor:",toarray"`
	Name string
	Call *signedCall
	// Terms is the digest of those that the asker has given the call.
	Terms [32]byte
	// Start asks the host to begin, and with Invite the host asks the others to join.
	Start  bool
	Invite string
}

// A stage is how far a name has come at one signer.
type stage uint8

const (
	// absent means that the signer has no share, and is making none.
	absent stage = iota + 1
	// occupied means that it could not begin now.
	occupied
	// working means that it is in an attempt, or has a share that it would still certify.
	working
	// givenUp is its promise never to certify the attempt.
	givenUp
	made
	refused
)

type report struct {
	_       struct{} `cbor:",toarray"`
	Stage   stage
	Attempt attemptID
	// Key stands for the public key of one that is made.
	Key      [32]byte
	BackedUp bool
	// Problem says why the signer has refused, or has given up.
	Problem *problem
}

// An attemptID stands for the invite of one key generation.
type attemptID [32]byte

func attemptOf(i roster.Invite) attemptID {
	return transcript.Sum("tutti/service/key-attempt", i.Secret[:])
}

func keyDigest(publicKey []byte) [32]byte { return transcript.Sum("tutti/service/key-made", publicKey) }

// is takes nil, for a member who has not answered.
func (r *report) is(stages ...stage) bool { return r != nil && slices.Contains(stages, r.Stage) }

type problem struct {
	_             struct{} `cbor:",toarray"`
	Code          api.Code
	Rule, Message string
	// own is set in this signer's own report. A peer's word names no culprit.
	own *api.Error
}

func problemOf(e *api.Error) *problem {
	if e == nil {
		return nil
	}
	return &problem{Code: e.Code, Rule: refusal.Clip(e.Rule), Message: refusal.Clip(e.Message), own: e}
}

// err is the problem as a caller gets it.
func (p *problem) err(signer string) *api.Error {
	e := refusal.New(api.CodeNoQuorum, "%s takes no part", signer)
	switch {
	case p == nil:
	case p.own != nil:
		*e = *p.own
	default:
		e.Message += ", saying: " + refusal.Clip(p.Message)
		if slices.Contains([]api.Code{api.CodeDenied, api.CodeConflict, api.CodeUnauthenticated, api.CodeExpired}, p.Code) {
			e.Code, e.Rule = p.Code, refusal.Clip(p.Rule)
		}
	}
	if e.Signer == "" && e.Code != api.CodeNoQuorum {
		e.Signer = signer
	}
	return e
}
