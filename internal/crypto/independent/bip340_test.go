package independent

import (
	"bytes"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"
)

func TestEquationAgreesWithBtcec(t *testing.T) {
	for seed := range byte(32) {
		message := bytes.Repeat([]byte{seed}, 32)
		secret, public := btcec.PrivKeyFromBytes([]byte{1, seed})
		key, _ := schnorr.ParsePubKey(schnorr.SerializePubKey(public))
		signed, err := schnorr.Sign(secret, message)
		if err != nil {
			t.Fatal(err)
		}
		signature := signed.Serialize()
		if valid, _ := VerifyBIP340(schnorr.SerializePubKey(key), message, signature); !valid || !equationHolds(key, message, signature) {
			t.Fatal("a valid signature was rejected")
		}
		if valid, _ := VerifyBIP340(schnorr.SerializePubKey(key), message[1:], signature); valid {
			t.Fatal("accepted for another message")
		}
		signature[2*seed] ^= 1
		if valid, _ := VerifyBIP340(schnorr.SerializePubKey(key), message, signature); valid || equationHolds(key, message, signature) {
			t.Fatal("a damaged signature was accepted")
		}
	}
}
