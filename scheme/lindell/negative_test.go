package lindell

import (
	"bytes"
	"testing"

	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/internal/moduli/modulitest"
)

// The helper's proof admits a mask below zero. An owner who decrypted unsigned would
// lock its key, and the helper would learn the plaintext's sign.
func TestANegativePlaintextSignsAndLocksNothing(t *testing.T) {
	t.Parallel()
	r, owners := recorded(), couple()[owner].moduli.Holders[owner]
	p := inside(r.After(helper, roundEncrypt))
	s, k, _, err := p.statement()
	w := p.witness(cosigntest.Must(s, err), k, modulitest.Random())
	// A multiple of every order, less the mask, stands for minus the mask.
	orders := owners.Key.N.Nat().Mul(owners.Pedersen.N.Totient())
	w.W[2] = orders.Sub(w.W[2])
	in := r.Inbox(owner, roundEncrypt)
	in[helper].Broadcast = p.prove(r.Session(helper, roundEncrypt), s, w, modulitest.Random(1))
	cosigntest.Edit(&in[helper].Broadcast, func(m *encryptedSignature) {
		_, z := bignum.FromBytes(m.Proof.Z[2]).QuoRem(orders)
		m.Proof.Z[2] = z.Bytes((zk.MaskBits + zk.SlackBits) / 8)
		if bits := owners.Key.Decrypt(bignum.FromBytes(m.Ciphertext)).VarTimeBitLen(); bits < 3000 {
			t.Fatalf("the plaintext has %d bits, and so is not below zero", bits)
		}
	})
	own := r.After(owner, roundEncrypt)
	inside(own).signer = restart(couple()[owner], nil) // a lock must not reach the other tests
	out, err := r.Deliver(own, owner, roundEncrypt, in)
	if want := r.Inbox(helper, roundSign)[owner].Broadcast; err != nil || !bytes.Equal(out.Broadcast, want) {
		t.Fatalf("s is %x, want %x: %v", out.Broadcast, want, err)
	}
}
