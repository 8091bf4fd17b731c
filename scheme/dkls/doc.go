// Package dkls is threshold ECDSA by DKLs23, with the corrections of 2026, on
// secp256k1 and P-256. It needs no setup beyond a [share.Share].
//
// Make one [Signer] for a share, and a [Signing] for each signature, which runs
// under package ceremony. Two signers multiply their secrets over a link. The
// first run between them makes it, in an extra round, and later runs of the same
// Signer reuse it. Links exist in memory only, so a run cannot be suspended.
//
// A peer who fails a pairwise check may have learned something about its link.
// The run then ends with the class [ceremony.Banned], every run with that peer
// ends too, and the Signer refuses it until [Signer.Unban]. Store the ban, and
// restore it with [Signer.Ban]; package member does.
//
// docs/internals/dkls23.md states the protocol as built. This code has not been audited.
package dkls
