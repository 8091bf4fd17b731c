package lindell

import (
	"sync"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/internal/drive"
	"github.com/tutti/tutti/scheme/internal/moduli"
	"github.com/tutti/tutti/scheme/internal/moduli/modulitest"
	"github.com/tutti/tutti/share"
)

const roundShare = moduli.RoundProve + 1

// refreshed is a real setup, for the couple's next epoch.
var refreshed = sync.OnceValue(func() *adversary.Recording {
	shares := modulitest.Refresh([]*share.Share{couple()[owner].own, couple()[helper].own})
	return cosigntest.Must(adversary.Record(2, func(holder int) ceremony.Suspender {
		return NewSetup(shares[holder], modulitest.Primes(holder+2, PrimesFor(holder)))
	}))
})

func refreshedSigners(guard Guard) []*Signer {
	return []*Signer{restart(refreshed().Finished[owner].(*Setup).Signer(nil), guard), refreshed().Finished[helper].(*Setup).Signer(nil)}
}

func TestARefreshNeedsANewSetup(t *testing.T) {
	signers := refreshedSigners(nil)
	sign(t, signers, couple()[owner].own.Public().Key(), nil, someDigest)
	for holder, old := range couple() {
		_, err := ParseSigner(signers[holder].own, old.MarshalSecret(), nil)
		wantFailure(t, err, ErrOtherShare, ceremony.Aborted)
	}
}

func TestSetupOnP256(t *testing.T) {
	sweep.Slow(t)
	var setups [2]*Setup
	shares := cosigntest.Deal(cosigntest.Rand(t.Name()), curve.P256, 2, 2)
	for holder, own := range shares {
		setups[holder] = NewSetup(own, modulitest.Primes(holder, PrimesFor(holder)))
	}
	if err := ceremony.Rehearse(setups[owner], setups[helper]); err != nil {
		t.Fatal(err)
	}
	sign(t, []*Signer{setups[owner].Signer(nil), setups[helper].Signer(nil)}, shares[owner].Public().Key(), nil, someDigest)
}

func TestThePaillierKeyNeedsProofs(t *testing.T) {
	r := refreshed()
	in := r.Inbox(helper, moduli.RoundProve)
	in[owner].Direct[100] ^= 1
	failed, err := r.Replay(helper, moduli.RoundProve, in)
	wantFailure(t, err, moduli.ErrFactor, ceremony.Blamed, owner)
	short := wantRefusal(t, r, moduli.RoundProve, owner, func(data *[]byte) { (*data)[100] ^= 1 }, moduli.ErrBlum)
	for _, unfinished := range []ceremony.Protocol{failed, short, r.After(helper, roundShare)} {
		if unfinished.(*Setup).Signer(nil) != nil {
			t.Fatal("an unfinished setup has a signer")
		}
	}
}

func TestTheEncryptedShareNeedsAProof(t *testing.T) {
	r := refreshed()
	refuse := func(change edit, cause error) {
		t.Helper()
		if wantRefusal(t, r, roundShare, owner, change, errEncryptedShare, cause).(*Setup).Signer(nil) != nil {
			t.Fatal("it keeps the share")
		}
	}
	cheater := drive.EngineOf(r.After(owner, roundShare).(*Setup).Driver).(k256Setup)
	encrypting := func(x bignum.Nat) edit {
		return func(data *[]byte) { *data = cosigntest.Must(cheater.encrypt(r.Session(owner, roundShare), x)) }
	}
	x := paillier.FromScalar(cheater.quorum.Secret)
	refuse(encrypting(x.Add(one)), zk.ErrEquation)
	refuse(encrypting(modulitest.Beyond(curve.Secp256k1, x, 512)), zk.ErrRange)
	refuse(editing(func(m *encryptedShare) { m.Proof = zk.EncryptionProof{} }), paillier.ErrUnit)
	refuse(editing(func(m *encryptedShare) { m.Proof.Z1 = m.Proof.Z1[1:] }), zk.ErrRange)
	refuse(editing(func(m *encryptedShare) { clear(m.Proof.First.D); clear(m.Proof.Z2) }), paillier.ErrUnit)
	for _, bad := range modulitest.NonUnits(owner + 2) {
		refuse(editing(func(m *encryptedShare) { m.Ciphertext = bad }), paillier.ErrUnit)
	}
	wantRefusal(t, r, roundShare, owner, longer, ceremony.ErrMalformed)
	wantRefusal(t, r, roundShare, helper, longer, ceremony.ErrMalformed)
}
