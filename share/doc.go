// Package share contains the one kind of threshold key share, and the protocols
// that make and change it.
//
// A [Share] is a Shamir share of a private key with the [Public] data of its
// group. The threshold is the number of holders needed to sign.
//
//   - [Keygen] makes a key that nobody ever holds whole.
//   - [Refresh] gives the same holders new shares of the same key.
//   - [Reshare] hands the key to other holders, or changes the threshold.
//   - [FromSecret], [Deal] and [Combine] split and rebuild a key in one place.
//
// The three protocols run under package ceremony. Signing schemes read a share
// through [Decode], [Scalar] and [Lagrange].
//
// Neither a refresh nor a reshare revokes anything: a quorum of old shares
// still holds the key. This code has not been audited.
package share
