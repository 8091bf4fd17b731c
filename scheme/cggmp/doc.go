// Package cggmp is threshold ECDSA by CGGMP24, on secp256k1 and P-256. It is far
// slower than package dkls, but it can presign, and it names a cheater.
//
// All holders of a [share.Share] first run a [Setup], which gives each a
// [Signer]. New shares need a new one. A quorum then runs a [Signing], or a
// [Presigning] ahead of time and later a one-round [Completion]. All run under
// package ceremony, and take seconds of processor time: set a [ceremony.Spread].
//
// Moduli have 3072 bits and proofs 128 rounds. No option changes either.
//
// docs/internals/cggmp24.md states the protocol as built. This code has not been audited.
package cggmp
