package independent

import (
	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"
)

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
