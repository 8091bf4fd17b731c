package share

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/sim/lockstep"
)

type koblitzMachine = machine[k256.Point, k256.Scalar]

// A bench is a 2-of-3 key generation part of the way, so that a test can change what one party hears.
type bench struct {
	*lockstep.Run
	parties [3]*Keygen
}

func benchSession(party int) ceremony.Session {
	return ceremony.Session{ID: [32]byte{1}, Self: party, Rand: rand.NewChaCha8([32]byte{byte(party)})}
}

// benchAfter returns honest parties that have run the given number of rounds.
func benchAfter(t *testing.T, rounds int) *bench {
	b := new(bench)
	for party := range b.parties {
		b.parties[party] = NewKeygen(koblitz, 3, 2)
	}
	b.Run = lockstep.Start(benchSession(0).ID, benchSession(0).Rand, b.parties[0], b.parties[1], b.parties[2])
	if err := b.Through(rounds).Err(); err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *bench) machine(party int) *koblitzMachine { return b.parties[party].engine.(*koblitzMachine) }

func wantLastPartyBlamed(t *testing.T, err, cause error) {
	t.Helper()
	if failure, ok := errors.AsType[*ceremony.Error](err); !ok || !errors.Is(err, cause) || !slices.Equal(failure.Culprits, []int{2}) {
		t.Fatalf("got %v, want party 2 blamed for: %v", err, cause)
	}
}

func TestCopiedCommitmentAndOpeningAreRefused(t *testing.T) {
	b := benchAfter(t, 2)
	heard, in := b.machine(0).commitments, b.Inboxes[0]
	heard[2], in[2] = heard[1], in[1]
	_, err := b.parties[0].Round(benchSession(0), 3, in)
	wantLastPartyBlamed(t, err, errOpening)
}

func TestAnotherChainCodeForOnePeerIsRefused(t *testing.T) {
	b := benchAfter(t, 2)
	in := b.Inboxes[0]
	var o opening
	if err := wire.Unmarshal(in[2].Broadcast, &o); err != nil {
		t.Fatal(err)
	}
	o.ChainCode[0] ^= 1
	in[2].Broadcast = wire.Marshal(o)
	_, err := b.parties[0].Round(benchSession(0), 3, in)
	wantLastPartyBlamed(t, err, errOpening)
}

func TestCopiedProofIsRefused(t *testing.T) {
	b := benchAfter(t, 3)
	nonces, in := b.machine(0).received.nonces, b.Inboxes[0]
	nonces[2], in[2] = nonces[1], in[1]
	wantLastPartyBlamed(t, b.parties[0].Finish(benchSession(0), in), errProof)
}

func TestChallengeCoversEveryInput(t *testing.T) {
	type inputs struct {
		session ceremony.Session
		prover  int
		record  record
		nonce   k256.Point
	}
	m := benchAfter(t, 3).machine(0)
	m.dealing.roles[1] = m.dealing.roles[0] // so that only the prover's number differs
	challenge := func(change func(*inputs)) k256.Scalar {
		in := inputs{benchSession(0), 0, m.received.public.record, m.received.nonces[0]}
		change(&in)
		return m.dealing.challenge(in.session, in.prover, &Public{record: in.record}, in.nonce)
	}
	honest := challenge(func(*inputs) {})
	for name, change := range map[string]func(*inputs){
		"session":      func(in *inputs) { in.session.ID[0]++ },
		"prover":       func(in *inputs) { in.prover++ },
		"epoch":        func(in *inputs) { in.record.Hash[0]++ },
		"key":          func(in *inputs) { in.record.Key = in.record.Shares[1] },
		"position":     func(in *inputs) { in.record.Positions = in.record.Positions[1:] },
		"public share": func(in *inputs) { in.record.Shares = in.record.Shares[1:] },
		"nonce":        func(in *inputs) { in.nonce = m.received.nonces[1] },
	} {
		if challenge(change).Equal(honest) {
			t.Errorf("the challenge ignores the %s", name)
		}
	}
}

func TestCancellingCoefficientsGiveNoKey(t *testing.T) {
	d := benchAfter(t, 0).machine(0).dealing
	dealt := func(constant, leading k256.Scalar) contribution[k256.Point] {
		return contribution[k256.Point]{coefficients: []k256.Point{d.BaseMul(constant), d.BaseMul(leading)}}
	}
	one := d.NewScalar(1)
	for _, c := range []struct {
		constant, leading k256.Scalar
		want              error
	}{{one, one, nil}, {one.Neg(), one, curve.ErrIdentity}, {one, one.Neg(), errDegree}} {
		all := []contribution[k256.Point]{dealt(one, one), dealt(c.constant, c.leading)}
		if _, err := d.sum(all, [32]byte{}); !errors.Is(err, c.want) {
			t.Errorf("got %v, want %v", err, c.want)
		}
	}
}

func TestDiscardErasesEveryRoundsSecrets(t *testing.T) {
	var zero k256.Scalar
	isSet := func(s k256.Scalar) bool { return !s.Equal(zero) }
	for rounds := 1; rounds <= 3; rounds++ {
		b := benchAfter(t, rounds)
		state := *b.machine(0)
		var polynomial []k256.Scalar
		if state.drawn != nil {
			polynomial = state.drawn.polynomial
		}
		hasSecret := func() bool {
			return slices.ContainsFunc(polynomial, isSet) ||
				slices.ContainsFunc(slices.Concat(state.sent...), func(b byte) bool { return b != 0 }) ||
				state.drawn != nil && isSet(state.drawn.nonce) || state.received != nil && isSet(state.received.secret)
		}
		before := hasSecret()
		b.parties[0].Discard()
		if !before || hasSecret() {
			t.Errorf("after round %d: secrets before %t, after %t", rounds, before, hasSecret())
		}
	}
}
