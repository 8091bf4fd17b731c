// Package independent checks signatures with other people's code, and shares
// none with the rest of Tutti. It never sees one of Tutti's secrets.
package independent

import (
	"crypto/sha256"
	"slices"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"
)

// VerifyBIP340 returns btcec's verdict, and says how it was reached. btcec's
// verifier takes only messages of 32 bytes, so for others the BIP's equation is
// checked with btcec's parsers and arithmetic.
func VerifyBIP340(publicKey, message, signature []byte) (valid bool, by string) {
	by = "btcec"
	if len(message) != sha256.Size {
		by = "the BIP-340 equation on btcec's arithmetic"
	}
	key, keyErr := schnorr.ParsePubKey(publicKey)
	parsed, signatureErr := schnorr.ParseSignature(signature)
	switch {
	case keyErr != nil || signatureErr != nil:
		return false, by
	case len(message) == sha256.Size:
		return parsed.Verify(message, key), by
	}
	return equationHolds(key, message, signature), by
}

func equationHolds(key *btcec.PublicKey, message, signature []byte) bool {
	tag := sha256.Sum256([]byte("BIP0340/challenge"))
	challenge := sha256.Sum256(slices.Concat(tag[:], tag[:], signature[:32], schnorr.SerializePubKey(key), message))
	var e, s btcec.ModNScalar
	e.SetBytes(&challenge)
	if overflows := s.SetByteSlice(signature[32:]); overflows {
		return false
	}
	var p, sG, minusEP, r btcec.JacobianPoint
	key.AsJacobian(&p)
	btcec.ScalarBaseMultNonConst(&s, &sG)
	btcec.ScalarMultNonConst(e.Negate(), &p, &minusEP)
	btcec.AddNonConst(&sG, &minusEP, &r)
	if r.Z.IsZero() || r.X.IsZero() && r.Y.IsZero() {
		return false
	}
	r.ToAffine()
	return !r.Y.IsOdd() && *r.X.Bytes() == [32]byte(signature)
}

// SoloBIP340 has btcec make a key, sign digest with it and forget it.
func SoloBIP340(digest [32]byte) (publicKey [32]byte, signature [64]byte, err error) {
	secret, err := btcec.NewPrivateKey()
	if err != nil {
		return publicKey, signature, err
	}
	defer secret.Zero()
	signed, err := schnorr.Sign(secret, digest[:])
	if err != nil {
		return publicKey, signature, err
	}
	return [32]byte(schnorr.SerializePubKey(secret.PubKey())), [64]byte(signed.Serialize()), nil
}
