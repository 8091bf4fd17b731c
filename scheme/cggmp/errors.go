package cggmp

import (
	"errors"

	"github.com/tutti/tutti/scheme/internal/moduli"
)

// Why arguments are refused.
var (
	ErrOtherShare = moduli.ErrOtherShare
	errNoSetup    = errors.New("a signer comes from a finished setup")
	ErrSpent      = errors.New("the presignature is spent")
	ErrOtherTerms = errors.New("the presignature was made for another holder, key, epoch, quorum or path")
	errHash       = errors.New("a presignature signs only a message that it hashes itself, by a known hash")
)

// Why a signer is blamed.
var (
	errEncryption = errors.New("the range proof of an encrypted nonce fails")
	errNoncePoint = errors.New("a point differs from the committed nonce")
	errProduct    = errors.New("the proof of a multiplication fails")
	errSum        = errors.New("a share of a product is wrong")
	errPartial    = errors.New("a partial signature is wrong")
)

// errDegenerate has no culprit. Honest signers meet it once in 2^255 runs.
var errDegenerate = errors.New("the nonces add up to one that cannot sign")

var errPlace = errors.New("the parties' indices differ from their places among the signers")
