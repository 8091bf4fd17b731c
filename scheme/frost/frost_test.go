package frost

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/scheme/frost/bip445"
	"github.com/tutti/tutti/scheme/frost/internal/core"
	"github.com/tutti/tutti/scheme/frost/internal/frosttest"
	"github.com/tutti/tutti/share"
)

var (
	message = []byte("a message")
	refuses = frosttest.Refuses
)

func must[T any](value T, err error) T { return frosttest.Must(value, err) }

// A run is holders 0, 2 and 3 of a 3-of-5 key, after the first round.
type run[P curve.Point[P, S], S curve.Scalar[S]] struct {
	suite       *Suite[P, S]
	shares      []*share.Share
	quorum      *Quorum[P, S]
	signers     []*Signer[P, S]
	nonces      []*Nonce[P, S]
	commitments [][]byte
	session     *Session[P, S]
}

func newRun[P curve.Point[P, S], S curve.Scalar[S]](suite *Suite[P, S]) *run[P, S] {
	return runOf(suite, frosttest.Deal(suite.group.Name(), 3, 5), 0, 2, 3)
}

func runOf[P curve.Point[P, S], S curve.Scalar[S]](suite *Suite[P, S], shares []*share.Share, holders ...int) *run[P, S] {
	r := &run[P, S]{suite: suite, shares: shares, quorum: must(suite.NewQuorum(shares[0].Public(), holders))}
	for _, holder := range holders {
		signer := must(suite.NewSigner(shares[holder]))
		nonce, commitment, err := signer.Commit(rand.Reader, nil)
		r.signers, r.nonces, r.commitments = append(r.signers, signer), append(r.nonces, nonce), append(r.commitments, must(commitment, err))
	}
	r.session = must(r.quorum.NewSession(r.commitments, message))
	return r
}

func (r *run[P, S]) signAll() (shares [][]byte) {
	for place, signer := range r.signers {
		shares = append(shares, must(r.session.Sign(r.nonces[place], signer)))
	}
	return shares
}

func (r *run[P, S]) with(place int, commitment []byte) [][]byte {
	return slices.Replace(slices.Clone(r.commitments), place, place+1, commitment)
}

func TestSuites(t *testing.T) {
	testSuite(t, Ed25519())
	testSuite(t, Ristretto255())
	testSuite(t, Ed448())
	testSuite(t, P256())
	testSuite(t, Secp256k1())
}

func testSuite[P curve.Point[P, S], S curve.Scalar[S]](t *testing.T, suite *Suite[P, S]) {
	for name, test := range map[string]func(*run[P, S], *testing.T){
		"signer lists":    (*run[P, S]).testSignerLists,
		"commitments":     (*run[P, S]).testCommitments,
		"binding factors": (*run[P, S]).testBindingFactors,
		"single use":      (*run[P, S]).testSingleUse,
		"randomness":      (*run[P, S]).testRandomness,
		"bad shares":      (*run[P, S]).testBadShares,
		"imported order":  (*run[P, S]).testImportedOrder,
	} {
		t.Run(string(suite.group.Name())+"/"+name, func(t *testing.T) { test(newRun(suite), t) })
	}
}

func (r *run[P, S]) testSignerLists(t *testing.T) {
	public, g := r.shares[0].Public(), r.suite.group
	refuses(t, ErrSignerCount)(r.suite.NewQuorum(public, []int{0, 1}))
	refuses(t, ErrSignerCount)(r.suite.NewQuorum(public, []int{0, 1, 2, 3, 4, 5}))
	refuses(t, ErrSignerRange)(r.suite.NewQuorum(public, []int{0, 1, 5}))
	refuses(t, ErrSignerRange)(r.suite.NewQuorum(public, []int{-1, 0, 1}))
	refuses(t, ErrDuplicateSigner)(r.suite.NewQuorum(public, []int{0, 1, 1}))
	refuses(t, ErrUnsorted)(r.suite.NewQuorum(public, []int{0, 2, 1}))
	refuses(t, ErrUninitialized)(r.suite.NewQuorum(nil, []int{0, 1, 2}))
	refuses(t, ErrUninitialized)(r.suite.NewSigner(new(share.Share)))

	parse := func(threshold int, identifiers []uint64, places ...int) (any, error) {
		var encoded, publicShares [][]byte
		for i, place := range places {
			encoded, publicShares = append(encoded, g.NewScalar(identifiers[i]).Bytes()), append(publicShares, r.signers[place].PublicShare())
		}
		return r.suite.ParseQuorum(public.Key(), threshold, encoded, publicShares)
	}
	must(parse(3, []uint64{1, 3, 4}, 0, 1, 2))
	refuses(t, ErrThreshold)(parse(0, []uint64{1, 3, 4}, 0, 1, 2))
	refuses(t, ErrThreshold)(parse(3, make([]uint64, 129), make([]int, 129)...))
	refuses(t, ErrSignerCount)(parse(4, []uint64{1, 3, 4}, 0, 1, 2))
	refuses(t, ErrSignerRange)(parse(3, []uint64{0, 2, 3}, 0, 1, 2))
	refuses(t, ErrDuplicateSigner)(parse(3, []uint64{1, 3, 3}, 0, 1, 1))
	refuses(t, ErrUnsorted)(parse(3, []uint64{1, 4, 3}, 0, 2, 1))
	refuses(t, ErrKeyMismatch)(parse(3, []uint64{1, 3, 4}, 0, 1, 1))
	refuses(t, ErrKeyMismatch)(parse(2, []uint64{1, 3}, 0, 1)) // lying about the threshold does not help
	refuses(t, ErrSecretRange)(r.suite.ParseSigner(g.NewScalar(1).Bytes(), g.NewScalar(0).Bytes()))
}

func (r *run[P, S]) testCommitments(t *testing.T) {
	var identity P
	own, other := core.Halves(r.commitments[0]), core.Halves(r.commitments[1])
	refuses(t, ErrCount)(r.quorum.NewSession(r.commitments[1:], message))
	refuses(t, curve.ErrIdentity, 1)(r.quorum.NewSession(r.with(1, slices.Concat(other[0], identity.Bytes())), message))
	refuses(t, curve.ErrIdentity, 2)(r.quorum.NewSession(r.with(2, slices.Concat(identity.Bytes(), other[1])), message))
	refuses(t, curve.ErrLength, 1)(r.quorum.NewSession(r.with(1, append(bytes.Clone(r.commitments[1]), 0)), message))

	scalars := must(r.nonces[0].Export(custody.Grant()))
	revived := func() *Nonce[P, S] { return must(r.suite.ImportNonce(custody.Grant(), scalars)) }
	for _, commitments := range [][][]byte{
		r.with(0, slices.Concat(own[0], other[1])),
		r.with(0, slices.Concat(other[0], own[1])),
		{r.commitments[1], r.commitments[0], r.commitments[2]},
	} {
		refuses(t, ErrOwnCommitment)(must(r.quorum.NewSession(commitments, message)).Sign(revived(), r.signers[0]))
	}
	refuses(t, ErrNotASigner)(r.session.Sign(revived(), must(r.suite.NewSigner(r.shares[1]))))
	refuses(t, ErrWrongShare)(r.session.Sign(revived(), newRun(r.suite).signers[0]))
	faulty := *r.signers[0]
	faulty.core.Secret = r.signers[1].core.Secret
	refuses(t, ErrSelfCheck)(r.session.Sign(revived(), &faulty))
	must(r.session.Sign(revived(), r.signers[0]))
}

func (r *run[P, S]) testBindingFactors(t *testing.T) {
	factors := r.session.core.Binding
	if factors[0].Equal(factors[1]) {
		t.Error("two signers have one factor")
	}
	for input, session := range map[string]*Session[P, S]{
		"key":        must(newRun(r.suite).quorum.NewSession(r.commitments, message)),
		"message":    must(r.quorum.NewSession(r.commitments, nil)),
		"commitment": must(r.quorum.NewSession(r.with(2, r.commitments[1]), message)),
		"signer set": must(runOf(r.suite, r.shares, 0, 2, 4).quorum.NewSession(r.commitments, message)),
	} {
		if session.core.Binding[0].Equal(factors[0]) {
			t.Errorf("the factor ignores the %s", input)
		}
	}
}

func (r *run[P, S]) testSingleUse(t *testing.T) {
	var signed atomic.Int32
	var group sync.WaitGroup
	for range 8 {
		duplicate := *r.nonces[0]
		group.Go(func() {
			if _, err := r.session.Sign(&duplicate, r.signers[0]); err == nil {
				signed.Add(1)
			} else {
				refuses(t, ErrNonceSpent)(nil, err)
			}
		})
	}
	if group.Wait(); signed.Load() != 1 {
		t.Errorf("one nonce signed %d times", signed.Load())
	}
	if text := fmt.Sprintf("%v%#v", r.nonces[1], *r.nonces[1]); text != "[secret nonce][secret nonce]" {
		t.Errorf("printed %s", text)
	}
	refuses(t, ErrUninitialized)(r.session.Sign(r.nonces[1], nil))
	r.nonces[2].Discard()
	for place, nonce := range r.nonces {
		refuses(t, ErrNonceSpent)(r.session.Sign(nonce, r.signers[place]))
	}
	refuses(t, ErrUninitialized)(r.session.Sign(nil, r.signers[0]))
}

func (r *run[P, S]) testRandomness(t *testing.T) {
	commit := func(place, available int, extra string) ([]byte, error) {
		_, commitment, err := r.signers[place].Commit(bytes.NewReader(make([]byte, available)), []byte(extra))
		return commitment, err
	}
	refuses(t, ErrRandomness)(commit(0, 63, "a"))
	refuses(t, ErrRandomness)(commit(0, 64, ""))
	stuck := must(commit(0, 64, "a"))
	if bytes.Equal(stuck, must(commit(0, 64, "b"))) || bytes.Equal(stuck, must(commit(1, 64, "a"))) {
		t.Error("the nonce ignores the session or the share")
	}
}

func (r *run[P, S]) testBadShares(t *testing.T) {
	g, good := r.suite.group, r.signAll()
	offByOne := func(place int) []byte { return must(g.ParseScalar(good[place])).Add(g.NewScalar(1)).Bytes() }
	outsider := runOf(r.suite, r.shares, 0, 2, 4).signAll()[2]
	refuses(t, ErrShareMismatch, 1)(r.session.Aggregate([][]byte{good[0], offByOne(1), good[2]}))
	refuses(t, ErrShareMismatch, 0, 2)(r.session.Aggregate([][]byte{offByOne(0), good[1], offByOne(2)}))
	refuses(t, ErrShareMismatch, 2)(r.session.Aggregate([][]byte{good[0], good[1], outsider}))
	refuses(t, curve.ErrScalarRange, 0, 1)(r.session.Aggregate([][]byte{bytes.Repeat([]byte{0xff}, g.ScalarSize()), offByOne(1), good[2]}))
	refuses(t, ErrCount)(r.session.Aggregate(append(slices.Clone(good), outsider)))
	refuses(t, ErrCount)(r.session.Aggregate(good[1:]))
	refuses(t, ErrShareMismatch, 1)(nil, r.session.VerifyShare(1, good[0]))
	refuses(t, ErrSignerRange)(nil, r.session.VerifyShare(3, good[0]))

	key, signature := r.quorum.PublicKey(), must(r.session.Aggregate(good))
	if err := errors.Join(r.session.VerifyShare(1, good[1]), r.suite.Verify(key, message, signature)); err != nil {
		t.Error(err)
	}
	refuses(t, ErrInvalidSignature)(nil, r.suite.Verify(key, nil, signature))
	refuses(t, curve.ErrLength)(nil, r.suite.Verify(key, message, append(signature, 0)))
}

// Imported holders need not be in the order of their identifiers. They must
// still hash the list as a signer with the RFC's own inputs does.
func (r *run[P, S]) testImportedOrder(t *testing.T) {
	var positions, publicShares, commitments [][]byte
	for place := 2; place >= 0; place-- {
		signer := r.signers[place]
		positions, publicShares = append(positions, signer.core.Position.Bytes()), append(publicShares, signer.PublicShare())
		commitments = append(commitments, r.commitments[place])
	}
	imported := must(share.New(r.suite.group.Name(), 3, positions, publicShares, 0, r.shares[3].Secret(), [32]byte{}))
	session := must(must(r.suite.NewQuorum(imported.Public(), []int{0, 1, 2})).NewSession(commitments, message))
	if err := r.session.VerifyShare(2, must(session.Sign(r.nonces[2], must(r.suite.NewSigner(imported))))); err != nil {
		t.Error(err)
	}
}

func TestEdwardsSuitesVerifyWithTheCofactor(t *testing.T) {
	testCofactor(t, Ed25519())
	testCofactor(t, Ed448())
}

// R has order 4 and y = 0, so the equation is true only once it is multiplied.
func testCofactor[P curve.Point[P, S], S curve.Scalar[S]](t *testing.T, suite *Suite[P, S]) {
	secret := suite.group.NewScalar(7)
	r, key := make([]byte, suite.group.PointSize()), suite.group.BaseMul(secret).Bytes()
	if err := suite.Verify(key, message, slices.Concat(r, suite.challenge(r, key, message).Mul(secret).Bytes())); err != nil {
		t.Error(err)
	}
}

func TestKeyOfAnotherCurveIsRefused(t *testing.T) {
	own := frosttest.Deal(curve.Ed25519, 1, 1)[0]
	refuses(t, ErrCurve)(Ristretto255().NewSigner(own))
	refuses(t, ErrCurve)(Ristretto255().NewQuorum(own.Public(), []int{0}))
}

func TestBIP445IsAnotherProtocol(t *testing.T) {
	r := newRun(Secp256k1())
	draft := must(must(bip445.NewQuorum(r.shares[0].Public(), []int{0, 2, 3})).NewSession(r.commitments, message))
	scalars := must(r.nonces[0].Export(custody.Grant()))
	r.nonces[0] = must(r.suite.ImportNonce(custody.Grant(), scalars))
	ours := r.signAll()
	theirs := must(draft.Sign(must(bip445.ImportNonce(custody.Grant(), scalars)), must(bip445.NewSigner(r.shares[0]))))
	refuses(t, ErrShareMismatch, 0, 1, 2)(draft.Aggregate(ours))
	refuses(t, ErrShareMismatch, 0)(r.session.Aggregate([][]byte{theirs, ours[1], ours[2]}))
}
