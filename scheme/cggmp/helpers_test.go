package cggmp

import (
	"crypto/sha256"
	"errors"
	"sync"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/internal/sim/lockstep"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/internal/drive"
	"github.com/tutti/tutti/scheme/internal/moduli/modulitest"
	"github.com/tutti/tutti/share"
)

type k256Party = party[k256.Point, k256.Scalar]

var (
	k256Group   = k256.Group{}
	wantFailure = cosigntest.WantFailure
	one         = bignum.FromUint64(1)
	someMessage = []byte("pay 1 to Alice")
	someDigest  = sha256.Sum256(someMessage)

	// group is a 2-of-3 on secp256k1. Most tests start from one of its recorded runs.
	group          = sync.OnceValue(func() []*Signer { return deal(curve.Secp256k1, 2, 3) })
	pairSigning    = sync.OnceValue(func() *adversary.Recording { return record(true, 0, 1) })
	pairPresigning = sync.OnceValue(func() *adversary.Recording { return record(false, 0, 1) })
	trioSigning    = sync.OnceValue(func() *adversary.Recording { return record(true, 0, 1, 2) })
	trioPresigning = sync.OnceValue(func() *adversary.Recording { return record(false, 0, 1, 2) })
)

func deal(c curve.Name, threshold, holders int) []*Signer {
	return signersOf(cosigntest.Deal(cosigntest.Rand(c, threshold, holders), c, threshold, holders))
}

func signersOf(shares []*share.Share) (signers []*Signer) {
	for holder, data := range modulitest.Deal(layout, shares, nil) {
		signers = append(signers, cosigntest.Must(ParseSigner(shares[holder], data)))
	}
	return signers
}

// pausingPresigning does what the product must not, so that tests can copy a presignature.
type pausingPresigning struct {
	drive.Pausable
	run *Presigning
}

func (p pausingPresigning) Recheck(session ceremony.Session, round, accuser, accused int) error {
	return p.run.Recheck(session, round, accuser, accused)
}

var errTestifying = errors.New("the signer has begun its evidence")

// withoutEvidence stops a signer at the proofs that take many seconds.
func withoutEvidence(_ string, steps int, do func(int)) error {
	if steps == zk.Rounds {
		return errTestifying
	}
	return spread(ceremony.Session{}, "", steps, do)
}

func record(signs bool, quorum ...int) *adversary.Recording {
	r := cosigntest.Must(adversary.Record(len(quorum), func(place int) ceremony.Suspender {
		if signs {
			return group()[quorum[place]].NewSigning(quorum, nil, someDigest)
		}
		run := group()[quorum[place]].NewPresigning(quorum, nil)
		return pausingPresigning{drive.Pausable{Driver: run.driver}, run}
	}))
	r.Spread = withoutEvidence
	return r
}

// presignature returns another copy each time.
func presignature(r *adversary.Recording, place int) *Presignature {
	return cosigntest.Must(r.Replay(place, roundClose, r.Inbox(place, roundClose))).(pausingPresigning).run.Presignature()
}

// inside returns a signer that has taken a signing's rounds as recorded, unchecked.
func inside(r *adversary.Recording, place, rounds int) *k256Party {
	p := drive.EngineOf(r.After(place, roundCommit).(*Signing).Driver).(*k256Party)
	for round := 1; round <= rounds; round++ {
		p.believe(r.Inbox(place, round))
	}
	return p
}

func (p *party[P, S]) believe(in []ceremony.Message) {
	var heard [][]byte
	for _, message := range in {
		heard = append(heard, message.Broadcast)
	}
	p.state.Heard = append(p.state.Heard, heard)
	if err := p.readThrough(len(p.state.Heard)); err != nil {
		panic(err)
	}
}

// An edit changes a broadcast.
type edit func(data *[]byte)

func editing[T any](change func(*T)) edit {
	return func(data *[]byte) { cosigntest.Edit(data, change) }
}

func addOne(scalar *[]byte) {
	*scalar = cosigntest.Must(k256Group.ParseScalar(*scalar)).Add(k256Group.NewScalar(1)).Bytes()
}

func addGenerator(point *[]byte) {
	*point = cosigntest.Must(k256Group.ParsePoint(*point)).Add(k256Group.Generator()).Bytes()
}

func finish(t testing.TB, parties []ceremony.Protocol) lockstep.Cost {
	t.Helper()
	run := lockstep.Start(cosigntest.Block(cosigntest.Rand(t.Name(), parties[0].Plan())), cosigntest.Rand(t.Name()), parties...)
	if err := run.Finish(); err != nil {
		t.Fatal(err)
	}
	return run.Cost
}

func mustVerify(t testing.TB, c curve.Name, key []byte, digest [32]byte, parties []ceremony.Protocol) {
	t.Helper()
	for _, party := range parties {
		if err := cosigntest.Judge(c, key, digest, party.(cosigntest.Signed)); err != nil {
			t.Fatal(err)
		}
	}
}

func groupKey() []byte { return group()[0].own.Public().Key() }
