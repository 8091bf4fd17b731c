package cggmp

import (
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/internal/moduli"
	"github.com/tutti/tutti/scheme/internal/moduli/modulitest"
)

// sumEvidence leaves out the costly proofs of products, which a judge reads last.
func sumEvidence(p *k256Party, which int) evidence {
	session := trioSigning().Session(p.Self, roundClose)
	session.Spread = nil
	sum := cosigntest.Must(p.decryption(p.Self, which))
	return evidence{
		Sum:      cosigntest.Must(sum.Prove(moduli.Context(session, "sum", p.Self, p.Self, which), paillier.FromScalar(p.factor(which)), modulitest.Random())),
		Products: []zk.PublicAffineProof{{}, {}},
	}
}

func verdict(judge *k256Party, first, second evidence) error {
	session := trioSigning().Session(0, roundClose)
	session.Spread = nil
	return judge.Finish(session, []ceremony.Message{{}, {Broadcast: wire.Marshal(first)}, {Broadcast: wire.Marshal(second)}})
}

// afterProduct replaces the culprit's first product for signer 1, which takes it
// unchecked. The other two reveal what they did before.
func afterProduct(change func(*product)) (parties []*k256Party) {
	r := trioSigning()
	second, third := r.Inbox(0, roundMultiply), r.Inbox(0, roundReveal)
	cosigntest.Edit(&second[culprit].Broadcast, func(m *multiplying) { change(&m.Products[1][factorGamma]) })
	for place := range 3 {
		parties = append(parties, inside(r, place, roundCommit))
		parties[place].believe(second)
	}
	third[1].Broadcast = cosigntest.Must(parties[1].reveal(r.Session(1, roundReveal), modulitest.Random()))
	for _, p := range parties {
		p.believe(third)
	}
	return parties
}

// The culprit's δ does not account for its mask. Signer 1, judged first, must
// prove a sum far longer than an honest mask.
func TestAWrongDeltaIsFoundDespiteSlack(t *testing.T) {
	sweep.Case(t, 0, 3)
	r := trioSigning()
	cheater, session := inside(r, culprit, roundCommit), r.Session(culprit, roundMultiply)
	w := cheater.witness(1, factorGamma)
	w.X, w.Y = modulitest.Beyond(curve.Secp256k1, w.X, 248), one.Lsh(zk.MaskBits+248)
	parties := afterProduct(func(p *product) { *p = cheater.product(session, 1, factorGamma, w, modulitest.Random()) })
	if err := parties[1].verify(session, roundMultiply, 1, culprit); err != nil {
		t.Fatal("the product is beyond the slack:", err)
	}
	err := verdict(parties[0], sumEvidence(parties[1], factorGamma), sumEvidence(parties[culprit], factorGamma))
	wantFailure(t, err, errSum, ceremony.Blamed, culprit)
	wantFailure(t, err, zk.ErrEquation, ceremony.Blamed, culprit)
}

func TestEvidenceMustBeWhole(t *testing.T) {
	sweep.Slow(t)
	r := trioSigning()
	third := r.Inbox(0, roundReveal)
	cosigntest.Edit(&third[1].Broadcast, func(m *revealing) { addGenerator(&m.ChiPoint) })
	_, err := r.Replay(0, roundReveal, third)
	wantFailure(t, err, errTestifying, ceremony.Aborted)

	judge := inside(r, 0, roundMultiply)
	judge.believe(third)
	empty := evidence{Sum: zk.DecryptionProof{}, Products: []zk.PublicAffineProof{{}, {}}}
	wantFailure(t, verdict(judge, empty, empty), errSum, ceremony.Blamed, 1)
	wantFailure(t, verdict(judge, empty, evidence{Sum: empty.Sum, Products: empty.Products[:1]}), errPeers, ceremony.Blamed, 2)
	wantFailure(t, judge.Finish(r.Session(0, roundClose), r.Inbox(0, roundClose)), wire.ErrMalformed, ceremony.Blamed, 1)

	// Between two accomplices, nobody has parsed the ciphertexts yet.
	for sender, field := range map[int]*[]byte{2: &judge.views[2].multiplying.Products[1][factorKey].D, 1: &judge.views[1].multiplying.Products[1][factorKey].F} {
		honest := *field
		*field = make([]byte, paillier.CiphertextSize)
		wantFailure(t, verdict(judge, empty, empty), paillier.ErrUnit, ceremony.Blamed, sender)
		*field = honest
	}
}

func TestAWrongChiPointIsNamedByBoth(t *testing.T) {
	sweep.Case(t, 1, 3)
	r := trioSigning()
	third := r.Inbox(culprit, roundReveal)
	cosigntest.Edit(&third[culprit].Broadcast, func(m *revealing) { addGenerator(&m.ChiPoint) })
	cheater := inside(r, culprit, roundMultiply)
	cheater.believe(third)
	n := altering(r.Network(roundReveal, culprit), roundReveal, func(data *[]byte) { *data = third[culprit].Broadcast })
	altering(n, roundClose, func(data *[]byte) { *data = wire.Marshal(sumEvidence(cheater, factorKey)) })
	wantNamedByBoth(t, n, errSum)
	sent := n.Parties[0].Sent
	t.Logf("one signer's evidence takes %d bytes", len(sent[len(sent)-1].Body))
}

// Both sums are true to their ciphertexts, and signer 1's own product is sound.
func TestAProductThatAnAccompliceAcceptsIsFound(t *testing.T) {
	sweep.Case(t, 2, 3)
	key, session := modulitest.Key(1), trioSigning().Session(1, roundClose)
	session.Spread = nil
	parties := afterProduct(func(p *product) { p.D = key.N2.Encode(key.Shift(bignum.FromBytes(p.D), one)) })
	cheater := parties[culprit]
	lie, statement := sumEvidence(cheater, factorGamma), cosigntest.Must(cheater.multiplication(culprit, 1, factorGamma))
	place := moduli.Context(session, "public product", culprit, 1, factorGamma)
	lie.Products[1] = cosigntest.Must(statement.ProvePublicly(place, cheater.witness(1, factorGamma), modulitest.Random()))
	accomplice := cosigntest.Must(cosign.Decode[evidence](1, cosigntest.Must(parties[1].testify(session, factorGamma, modulitest.Random()))))
	err := verdict(parties[0], accomplice, lie)
	wantFailure(t, err, errProduct, ceremony.Blamed, culprit)
	wantFailure(t, err, zk.ErrEquation, ceremony.Blamed, culprit)
}
