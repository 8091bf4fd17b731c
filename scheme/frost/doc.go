// Package frost is the threshold Schnorr signature of RFC 9591, in all five of
// its suites, for programs that bring their own transport. Subpackage bip445 is
// the draft variant for Bitcoin, and subpackage rounds runs either in a ceremony.
//
//  1. Each signer calls [Signer.Commit] and publishes the commitment. This needs
//     neither the message nor the quorum, so it can be done ahead.
//  2. With the [Quorum], its commitments and the message, each makes a [Session]
//     and publishes the result of [Session.Sign].
//  3. Anyone calls [Session.Aggregate], and gets a verified signature or the
//     names of those who sent a bad share.
//
// Start with a suite, such as [Ed25519], and its NewSigner and NewQuorum.
//
// A name is evidence only if the transport authenticates senders and everyone
// saw the same commitments. Keys come from package share. This code has not
// been audited.
package frost
