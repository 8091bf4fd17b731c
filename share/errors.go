package share

import "errors"

// Why arguments or stored data are refused.
var (
	ErrCurve        = errors.New("unknown or mismatched curve")
	ErrThreshold    = errors.New("impossible threshold")
	errTooMany      = errors.New("too many holders")
	errPosition     = errors.New("share positions must be non-zero and distinct")
	ErrInconsistent = errors.New("the public shares do not match the key and the threshold")
	ErrWrongSecret  = errors.New("the secret does not match its public share")
	ErrShifted      = errors.New("a share of a derived key can only sign")
	ErrNotWhole     = errors.New("only a whole key can be dealt")
	ErrMixed        = errors.New("the shares belong to different keys or epochs")
	ErrQuorum       = errors.New("too few shares")
	errRole         = errors.New("invalid roles")
)

// Why a protocol blames a party.
var (
	errOpening  = errors.New("an opening differs from its commitment")
	errDegree   = errors.New("a polynomial has the wrong degree")
	errConstant = errors.New("a dealer shared something other than its part of the key")
	ErrBadShare = errors.New("a share does not match its dealer's polynomial")
	errProof    = errors.New("a holder did not prove that it knows its new share")
)

var errNoShare = errors.New("a share or its public data is missing")
