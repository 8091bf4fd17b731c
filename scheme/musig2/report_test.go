package musig2

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"testing"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/observe"
)

// record keeps what an observer was told.
type record []observe.Value

func (r *record) option() Option {
	return WithObserver(func(v observe.Value) { *r = append(*r, v) })
}

func (r record) last(t *testing.T, name string, signer int) []byte {
	t.Helper()
	for _, v := range slices.Backward(r) {
		if v.Name == name && v.Signer == signer {
			return v.Bytes
		}
	}
	t.Fatalf("%s of signer %d was not reported", name, signer)
	return nil
}

// sum adds up the points reported under name for every signer.
func (r record) sum(t *testing.T, name string, signers int) [33]byte {
	var sum secp256k1.Point
	for signer := range signers {
		var term secp256k1.Affine
		if err := term.SetCompressed(r.last(t, name, signer)); err != nil {
			t.Fatal(err)
		}
		sum.VarTimeAddAffine(&sum, &term)
	}
	return new(secp256k1.Affine).SetPoint(&sum).Compressed()
}

func TestObservedValuesExplainTheRun(t *testing.T) {
	const signers = minBatch + 1
	for seed := range uint64(8) {
		var seen record
		r := newRun(seed, signers, seen.option())
		untweaked := r.key.Plain()
		r.key = must(r.key.TweakPlain(one))
		session := r.session()
		partials := r.signAll(session)
		signature := must(session.Aggregate(partials))

		tag := sha256.Sum256([]byte("KeyAgg list"))
		list := slices.Concat(tag[:], tag[:])
		for _, key := range r.keys {
			list = append(list, key[:]...)
		}
		listHash, tweaked, sum := sha256.Sum256(list), r.key.Plain(), must(AggregateNonces(r.nonces))
		for name, want := range map[string][]byte{
			"keyagg/list-hash":        listHash[:],
			"keyagg/second-key":       r.keys[1][:],
			"keyagg/key":              untweaked[:],
			"tweak/key":               tweaked[:],
			"session/aggregate-nonce": sum[:],
			"session/R":               append([]byte{2 + seen.last(t, "session/nonce-negated", observe.Group)[0]}, signature[:32]...),
			"session/key-odd":         {tweaked[0] & 1},
			"session/key-negated":     {tweaked[0] & 1},
			"signature":               signature[:],
		} {
			if got := seen.last(t, name, observe.Group); !bytes.Equal(got, want) {
				t.Errorf("%s is %x, want %x", name, got, want)
			}
		}
		if !bytes.Equal(seen.last(t, "keyagg/coefficient", 1), one[:]) || seen.sum(t, "keyagg/term", signers) != untweaked {
			t.Error("the terms do not explain the key")
		}
		if seen.sum(t, "verify/nonce", signers) != [33]byte(append([]byte{2}, signature[:32]...)) {
			t.Error("the effective nonces do not add up to the signature's")
		}

		partials[2] = plus(partials[2], one)
		seen = nil
		wantBlame(t, errorOf(session.Aggregate(partials)), ContributionPartial, ErrPartialMismatch, 2)
		for signer := range signers {
			if equal := bytes.Equal(seen.last(t, "verify/left", signer), seen.last(t, "verify/right", signer)); equal != (signer != 2) {
				t.Errorf("signer %d: the sides are equal: %v", signer, equal)
			}
		}
	}
}

func TestSecretsAreObservedOnlyInTheLabBuild(t *testing.T) {
	var seen record
	r := newRun(1, 1, seen.option())
	tweak := r.random32()
	r.key = must(r.key.TweakPlain(tweak))
	stored, key := exported(r.secretNonces[0]), r.secrets[0].Bytes()
	r.secretNonces[0] = imported(stored)
	must(r.session().Aggregate(r.signAll(r.session())))

	for name, secret := range map[string][]byte{
		"sign/k1": stored[:32], "sign/k2": stored[32:64], "sign/secret-key": key[:], "tweak/value": tweak[:],
	} {
		opposite, revealed := negated([32]byte(secret)), false
		for _, v := range seen {
			if bytes.Contains(v.Bytes, secret) || bytes.Contains(v.Bytes, opposite[:]) {
				revealed = true
				if v.Name != name || !v.Secret {
					t.Errorf("%s appears in %+v", name, v)
				}
			}
		}
		if revealed != observe.RevealsSecrets {
			t.Errorf("%s revealed: %v", name, revealed)
		}
	}
}
