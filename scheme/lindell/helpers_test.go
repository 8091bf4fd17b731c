package lindell

import (
	"sync"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/curve/p256"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/internal/sim/lockstep"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/internal/drive"
	"github.com/tutti/tutti/scheme/internal/moduli/modulitest"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/share/derive"
)

type (
	k256Party = party[k256.Point, k256.Scalar]
	k256Setup = setup[k256.Point, k256.Scalar]
)

var (
	k256Group   = k256.Group{}
	wantFailure = cosigntest.WantFailure
	one         = bignum.FromUint64(1)
	someDigest  = [32]byte{31: 7}

	// Most tests start from a recorded run of these two, on secp256k1.
	couple   = sync.OnceValue(func() []*Signer { return deal(curve.Secp256k1, nil) })
	recorded = sync.OnceValue(func() *adversary.Recording { return record(couple()) })
)

func encryptedPart[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], own *share.Share) bignum.Nat {
	return paillier.FromScalar(cosigntest.Must(cosign.NewQuorum(g, own, pair, nil)).Secret)
}

// deal skips the setup, so change, if any, can spoil the share that is encrypted.
func deal(c curve.Name, change func(bignum.Nat) bignum.Nat) (signers []*Signer) {
	shares := cosigntest.Deal(cosigntest.Rand(c), c, 2, 2)
	var x bignum.Nat
	if c == curve.P256 {
		x = encryptedPart(p256.Group{}, shares[owner])
	} else {
		x = encryptedPart(k256Group, shares[owner])
	}
	if change != nil {
		x = change(x)
	}
	key := modulitest.Key(owner)
	for holder, data := range modulitest.Deal(layout, shares, key.N2.Encode(key.Encrypt(x, key.N.Random(modulitest.Random())))) {
		signers = append(signers, cosigntest.Must(ParseSigner(shares[holder], data, nil)))
	}
	return signers
}

// restart loads a signer again, as a new process would.
func restart(s *Signer, guard Guard) *Signer {
	return cosigntest.Must(ParseSigner(s.own, s.MarshalSecret(), guard))
}

func record(signers []*Signer) *adversary.Recording {
	return cosigntest.Must(adversary.Record(2, func(holder int) ceremony.Suspender { return signers[holder].NewSigning(nil, someDigest) }))
}

func start(signers []*Signer, tweak []byte, digest [32]byte) (*lockstep.Run, []*Signing) {
	runs := []*Signing{signers[owner].NewSigning(derive.NewTweak(tweak), digest), signers[helper].NewSigning(derive.NewTweak(tweak), digest)}
	return lockstep.Start(digest, cosigntest.Rand(tweak), runs[owner], runs[helper]), runs
}

func sign(t *testing.T, signers []*Signer, key, tweak []byte, digest [32]byte) lockstep.Cost {
	t.Helper()
	run, signings := start(signers, tweak, digest)
	if err := run.Finish(); err != nil {
		t.Fatal(err)
	}
	for _, signing := range signings {
		if err := cosigntest.Judge(signers[0].own.Public().Curve(), key, digest, signing); err != nil {
			t.Fatal(err)
		}
	}
	return run.Cost
}

func inside(run ceremony.Protocol) *k256Party {
	return drive.EngineOf(run.(*Signing).Driver).(*k256Party)
}

// An edit changes a broadcast.
type edit func(data *[]byte)

func editing[T any](change func(*T)) edit {
	return func(data *[]byte) { cosigntest.Edit(data, change) }
}

func longer(data *[]byte) { *data = append(*data, 0) }

// wantRefusal demands that the other holder names the sender at once.
func wantRefusal(t *testing.T, r *adversary.Recording, round, sender int, change edit, causes ...error) ceremony.Protocol {
	t.Helper()
	victim, in := r.After(1-sender, round), r.Inbox(1-sender, round)
	change(&in[sender].Broadcast)
	out, err := r.Deliver(victim, 1-sender, round, in)
	for _, cause := range causes {
		wantFailure(t, err, cause, ceremony.Blamed, sender)
	}
	if signing, signs := victim.(*Signing); out.Broadcast != nil || signs && signing.Signature() != nil {
		t.Fatal("it goes on")
	}
	_, err = r.Deliver(victim, 1-sender, round, r.Inbox(1-sender, round))
	wantFailure(t, err, drive.ErrOutOfOrder, ceremony.Aborted)
	return victim
}
