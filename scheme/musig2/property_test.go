package musig2

import (
	"errors"
	"slices"
	"testing"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/signature/bip340"
)

func TestRandomRunsSignOrNameExactlyTheCheaters(t *testing.T) {
	parities := map[[3]secp256k1.Choice]bool{}
	for seed := range uint64(120) {
		r := newRun(seed, 1+int(seed%9))
		r.message = make([]byte, r.rand.Uint64()%100)
		must(r.rand.Read(r.message))
		for range seed % 4 {
			r.key = must(r.key.applyTweak(r.random32(), r.rand.Uint64()%2 == 0))
		}
		partials := signWithLastDeterministic(r)

		session, key := r.session(), r.key.XOnly()
		parities[[3]secp256k1.Choice{session.nonceNegated, r.key.negated, r.key.point.OddY()}] = true
		signature := must(session.Aggregate(partials))
		if err := bip340.Verify(key[:], r.message, signature[:]); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
		// Aggregate would hide a batch that fails wrongly behind its single checks.
		var everyone []int
		var values []secp256k1.Scalar
		for i, partial := range partials {
			everyone, values = append(everyone, i), append(values, *scalarOf(partial))
		}
		if !session.satisfyEquations(everyone, partials, values) {
			t.Errorf("seed %d: the batch rejects valid partials", seed)
		}

		var cheaters []int
		for i := range partials {
			if i == len(partials)/2 || r.rand.Uint64()%3 == 0 {
				cheaters, partials[i] = append(cheaters, i), r.random32()
			}
		}
		wantBlame(t, errorOf(session.Aggregate(partials)), ContributionPartial, ErrPartialMismatch, cheaters...)
	}
	if len(parities) != 8 {
		t.Errorf("the runs cover %d of the 8 combinations of signs", len(parities))
	}
}

func signWithLastDeterministic(r *run) []Partial {
	last := len(r.secrets) - 1
	if last == 0 {
		return r.signAll(r.session())
	}
	nonce, partial, err := SignDeterministic(nil, r.secrets[last], r.key, must(AggregateNonces(r.nonces[:last])), r.message)
	r.nonces[last], r.secrets = must(nonce, err), r.secrets[:last]
	return append(r.signAll(r.blindSession()), partial)
}

// wantOnlyBlamed fails unless err is nil or names exactly the given signers.
func wantOnlyBlamed(t *testing.T, err error, signers ...int) {
	t.Helper()
	var blamed *ContributionError
	if err != nil && (!errors.As(err, &blamed) || !slices.Equal(blamed.Signers, signers)) {
		t.Fatalf("got %q, want blame on %v", err, signers)
	}
}

// FuzzHostileSigner lets the last signer send anything. The run must end in a
// valid signature or with that signer alone named.
func FuzzHostileSigner(f *testing.F) {
	const hostile = minBatch
	honest := newRun(1, hostile+1)
	partial := honest.signAll(honest.session())[hostile]
	f.Add(honest.keys[hostile][:], honest.nonces[hostile][:], partial[:])
	f.Add(honest.keys[0][:], honest.nonces[0][:], groupOrder[:])
	f.Add(honest.keys[hostile][:], []byte{}, []byte{})
	f.Fuzz(func(t *testing.T, key, nonce, partial []byte) {
		r := newRun(1, hostile+1)
		r.secrets = r.secrets[:hostile]
		r.keys[hostile], r.nonces[hostile] = PublicKey(padded(key)), PublicNonce(padded(nonce))
		var err error
		if r.key, err = AggregateKeys(r.keys); err != nil {
			wantOnlyBlamed(t, err, hostile)
			return
		}
		session, err := NewSession(r.key, r.nonces, r.message)
		if err != nil {
			wantOnlyBlamed(t, err, hostile)
			return
		}
		signature, err := session.Aggregate(append(r.signAll(r.session()), Partial(padded(partial))))
		wantOnlyBlamed(t, err, hostile)
		if err == nil {
			verifyWithBtcec(t, r, signature)
		}
	})
}

// FuzzHostileAggregator gives a signer any aggregate nonce. The signer must
// sign or name the aggregator.
func FuzzHostileAggregator(f *testing.F) {
	honest := newRun(2, 2)
	f.Add(honest.nonces[1][:], honest.message)
	f.Add(honest.nonces[1][:33], []byte{})
	f.Add([]byte{}, []byte{})
	f.Fuzz(func(t *testing.T, encoded, message []byte) {
		r, sum := newRun(2, 2), AggregateNonce(padded(encoded))
		wantOnlyBlamed(t, errorOfPair(SignDeterministic(nil, r.secrets[0], r.key, sum, message)))
		session, err := NewSessionFromAggregate(r.key, sum, message)
		wantOnlyBlamed(t, err)
		if err != nil {
			return
		}
		must(session.Sign(r.secretNonces[0], r.secrets[0]))
		if session.AggregateNonce() != sum {
			t.Fatalf("%x re-encodes as %x", sum, session.AggregateNonce())
		}
	})
}

func padded(data []byte) []byte { return slices.Concat(data, make([]byte, 66)) }

func BenchmarkRun3(b *testing.B)   { benchmarkRun(b, 3) }
func BenchmarkRun100(b *testing.B) { benchmarkRun(b, 100) }

func benchmarkRun(b *testing.B, signers int) {
	group := newRun(1, signers)
	for name, aggregator := range map[string]func(*run, *Session) *Session{
		"one session":         func(_ *run, signing *Session) *Session { return signing },
		"separate aggregator": func(r *run, _ *Session) *Session { return r.session() },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				r := newRunOf(group.rand, group.secrets)
				session := r.session()
				must(aggregator(r, session).Aggregate(r.signAll(session)))
			}
		})
	}
}
