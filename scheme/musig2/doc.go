// Package musig2 implements MuSig2 as specified in BIP-327, version 1.0.4: all
// members of a group sign in two rounds, and the result is one ordinary
// BIP-340 signature. The code is unaudited.
//
// A run has these steps:
//
//  1. Everyone calls [AggregateKeys] on the same keys in the same order, then
//     applies the same tweaks, if any.
//  2. Each signer calls [GenerateNonce], with its secret key among the inputs,
//     and sends out the public nonce. The message need not be known yet.
//  3. Each signer calls [NewSession] with all public nonces, then
//     [Session.Sign], and sends out the partial signature.
//  4. Anyone, signer or not, calls [Session.Aggregate].
//
// Signers are numbered from 0 by their position in the key list, and lists of
// nonces and partials follow that order. A bad contribution gives a
// [ContributionError] that names its senders. Blame is only as good as the
// transport: partials can be forged and authenticate nobody.
//
// # Nonces
//
// Two partials made with one secret nonce can reveal the secret key. A
// [SecretNonce] therefore cannot be serialised or printed, and any attempt to
// sign spends it and all its copies. After a failure, start again with new
// nonces. A snapshot of the process's memory defeats this protection.
//
// The package does no I/O beyond reading the randomness that it is given, and
// all its types are safe for concurrent use. Work on secrets is constant-time.
package musig2
