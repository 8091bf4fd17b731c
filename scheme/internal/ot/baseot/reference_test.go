package baseot

import (
	"io"
	"testing"

	decred "github.com/decred/dcrd/dcrec/secp256k1/v4"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/internal/base/transcript"
)

// referenceKey is the sender's side of one branch, on an independent library's
// arithmetic. It also pins what each hash covers.
func referenceKey(t *testing.T, secret *decred.PrivateKey, message []byte, slot, branch int) [32]byte {
	parse := func(encoded []byte) (p decred.JacobianPoint) {
		key, err := decred.ParsePubKey(encoded)
		if err != nil {
			t.Fatal(err)
		}
		key.AsJacobian(&p)
		return p
	}
	pair := [2][]byte{message[66*slot:][:33], message[66*slot+33:][:33]}
	query := transcript.Sum("tutti/baseot/v1/popf", testContext[:], transcript.Int(slot), transcript.Int(branch), pair[1-branch])
	var hashed [1]secp256k1.Point
	secp256k1.HashToCurve(hashed[:], "tutti/baseot/v1/popf/secp256k1_XMD:SHA-256_SSWU_RO_", [][]byte{query[:]})

	var value, shared decred.JacobianPoint
	own, mask := parse(pair[branch]), parse(encode(&hashed[0]))
	decred.AddNonConst(&own, &mask, &value)
	decred.ScalarMultNonConst(&secret.Key, &value, &shared)
	shared.ToAffine()

	both := transcript.Sum("tutti/baseot/v1/exchange", testContext[:], secret.PubKey().SerializeCompressed(), message)
	return transcript.Sum("tutti/baseot/v1/key", both[:], transcript.Int(slot), transcript.Int(branch),
		decred.NewPublicKey(&shared.X, &shared.Y).SerializeCompressed())
}

func TestSenderMatchesTheReference(t *testing.T) {
	var secret [32]byte
	if _, err := io.ReadFull(seeded(0), secret[:]); err != nil {
		t.Fatal(err)
	}
	s, _ := newSender(t, testContext, seeded(0))
	_, message := newReceiver(t, testContext, seeded(1))
	for slot, pair := range senderKeys(t, s, message) {
		for branch, key := range pair {
			if key != referenceKey(t, decred.PrivKeyFromBytes(secret[:]), message, slot, branch) {
				t.Fatalf("slot %d, branch %d differs", slot, branch)
			}
		}
	}
}
