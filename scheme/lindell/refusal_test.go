package lindell

import (
	"bytes"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/internal/moduli/modulitest"
)

func TestMalformedMessages(t *testing.T) {
	for round := roundCommit; round <= roundSign; round++ {
		wantRefusal(t, recorded(), round, 1-speaker(round), longer, ceremony.ErrMalformed)
		if round != roundOpen {
			wantRefusal(t, recorded(), round, speaker(round), longer, ceremony.ErrMalformed)
		}
	}
	wantRefusal(t, recorded(), roundNonce, helper, longer, wire.ErrMalformed)
}

// badNonces spoils a holder's nonce in each way.
func badNonces(prover int) map[error][]func(*nonce) {
	proved := func(session ceremony.Session, as int) func(*nonce) {
		return func(n *nonce) {
			k := k256Group.NewScalar(5)
			n.Point = k256Group.BaseMul(k).Bytes()
			n.Proof = zk.Knowledge[k256.Point, k256.Scalar]{Group: k256Group, X: k256Group.BaseMul(k)}.Prove(nonceContext(session, as), k, modulitest.Random())
		}
	}
	return map[error][]func(*nonce){
		ceremony.ErrMalformed: {func(n *nonce) { clear(n.Point) }},
		errNonce: {
			func(n *nonce) { n.Point = k256Group.Generator().Bytes() },
			proved(ceremony.Session{}, prover),
			proved(recorded().Session(prover, 1), 1-prover),
		},
	}
}

func TestTheHelperProvesItsNonce(t *testing.T) {
	for cause, changes := range badNonces(helper) {
		for _, change := range changes {
			wantRefusal(t, recorded(), roundNonce, helper, editing(change), cause)
		}
	}
}

func TestTheOwnerCommitsToAProvedNonce(t *testing.T) {
	r := recorded()
	wantRefusal(t, r, roundOpen, owner, editing(func(o *opening) { o.Salt[0] ^= 1 }), errOpening)
	committedTo := func(session ceremony.Session, change edit) error {
		victim, in := r.After(helper, roundOpen), r.Inbox(helper, roundOpen)
		change(&in[owner].Broadcast)
		inside(victim).state.Pending = commitment(session, in[owner].Broadcast)
		_, err := r.Deliver(victim, helper, roundOpen, in)
		return err
	}
	session := r.Session(owner, roundCommit)
	wantFailure(t, committedTo(ceremony.Session{}, func(*[]byte) {}), errOpening, ceremony.Blamed, owner)
	wantFailure(t, committedTo(session, longer), wire.ErrMalformed, ceremony.Blamed, owner)
	for cause, changes := range badNonces(owner) {
		for _, change := range changes {
			wantFailure(t, committedTo(session, editing(func(o *opening) { change(&o.Nonce) })), cause, ceremony.Blamed, owner)
		}
	}
}

func TestABadCiphertextIsRefusedBeforeDecryption(t *testing.T) {
	store := new(store)
	r := record([]*Signer{restart(couple()[owner], store.guard), couple()[helper]})
	cheater := inside(r.After(helper, roundEncrypt))
	proving := func(change func(*zk.Partial[k256.Point, k256.Scalar], *zk.PartialWitness)) edit {
		s, k, _, err := cheater.statement()
		w := cheater.witness(cosigntest.Must(s, err), k, modulitest.Random())
		change(&s, &w)
		return func(data *[]byte) { *data = cheater.prove(r.Session(helper, roundEncrypt), s, w, modulitest.Random(1)) }
	}
	refuse := func(change edit, cause error) {
		t.Helper()
		wantRefusal(t, r, roundEncrypt, helper, change, errCiphertext, cause)
	}
	type statement = zk.Partial[k256.Point, k256.Scalar]
	for i, bits := range []int{512, 512, 1800} {
		refuse(proving(func(_ *statement, w *zk.PartialWitness) { w.W[i] = modulitest.Beyond(curve.Secp256k1, w.W[i], bits) }), zk.ErrRange)
	}
	for i := range 2 {
		refuse(proving(func(_ *statement, w *zk.PartialWitness) { w.W[i] = w.W[i].Add(one) }), zk.ErrEquation)
	}
	refuse(proving(func(s *statement, _ *zk.PartialWitness) { s.R = s.R.Neg() }), zk.ErrEquation)
	refuse(proving(func(s *statement, _ *zk.PartialWitness) { s.M = s.M.Neg() }), zk.ErrEquation)
	refuse(editing(func(m *encryptedSignature) { m.Proof = zk.PartialProof{} }), paillier.ErrUnit)
	refuse(editing(func(m *encryptedSignature) { clear(m.Proof.First.C); clear(m.Proof.Nonce) }), paillier.ErrUnit)
	for _, bad := range modulitest.NonUnits(owner) {
		refuse(editing(func(m *encryptedSignature) { m.Ciphertext = bad }), paillier.ErrUnit)
	}
	if store.checks != 1 {
		t.Fatalf("%d decryptions, and only the recorded one was due", store.checks)
	}
	if _, err := r.Replay(owner, roundEncrypt, r.Inbox(owner, roundEncrypt)); err != nil {
		t.Fatal("a bad proof has locked the key:", err)
	}
}

func TestTheHelperChecksTheSignature(t *testing.T) {
	for _, change := range []func(k256.Scalar) k256.Scalar{k256.Scalar.Neg, k256Group.NewScalar(1).Add} {
		wantRefusal(t, recorded(), roundSign, owner, func(data *[]byte) { *data = change(cosigntest.Must(k256Group.ParseScalar(*data))).Bytes() }, cosign.ErrSignature)
	}
}

// No holder can bring this about, so the test reaches inside.
func TestAZeroRBlamesNobody(t *testing.T) {
	r := recorded()
	run := r.After(owner, roundEncrypt)
	state := &inside(run).state
	state.Secret, state.Points[helper] = k256Group.NewScalar(1).Bytes(), append([]byte{2}, cosigntest.Order(curve.Secp256k1).Bytes()...)
	_, err := r.Deliver(run, owner, roundEncrypt, r.Inbox(owner, roundEncrypt))
	wantFailure(t, err, errDegenerate, ceremony.Aborted)
}

func TestTheMaskHidesAndNothingWraps(t *testing.T) {
	r, key := recorded(), modulitest.Key(owner)
	p := inside(r.After(helper, roundEncrypt))
	s, k, _, err := p.statement()
	first, second := p.witness(cosigntest.Must(s, err), k, modulitest.Random(1)), p.witness(s, k, modulitest.Random(2))
	if (first.W[2].Equal(second.W[2]) | first.Nonce.Equal(second.Nonce)).Bool() {
		t.Fatal("the mask or the nonce is not fresh")
	}
	sent := cosigntest.Must(cosign.Decode[encryptedSignature](helper, r.Inbox(owner, roundEncrypt)[helper].Broadcast))
	if bits := key.Decrypt(bignum.FromBytes(sent.Ciphertext)).VarTimeBitLen(); bits < 1280+256-20 || bits > 1280+256 {
		t.Fatalf("the masked plaintext has %d bits", bits)
	}

	// Every term is the largest that the proofs allow.
	largest := func(bits int) bignum.Nat { return bignum.FromBytes(bytes.Repeat([]byte{0xff}, (bits+zk.SlackBits)/8)) }
	x, mask := largest(zk.ScalarBits), largest(zk.MaskBits)
	s.Key, s.Share, s.M, s.R = key, key.Encrypt(x, one), k256Group.NewScalar(1).Neg(), k256Group.NewScalar(1).Neg()
	worst := s.Ciphertext(zk.PartialWitness{W: [3]bignum.Nat{x, x, mask}, Nonce: one})
	small := paillier.ToScalar(k256Group, x)
	if want := small.Mul(s.M.Add(s.R.Mul(small))).Add(small.Mul(s.R)); !paillier.DecryptScalar(k256Group, key, worst).Equal(want) {
		t.Fatal("the worst case wraps")
	}
}
