package session

import (
	"crypto/sha256"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/lab/internal/exhibit"
	"github.com/tutti/tutti/lab/internal/labtest"
	"github.com/tutti/tutti/observe"
	"github.com/tutti/tutti/scheme/musig2"
	"github.com/tutti/tutti/signature/bip340"
)

func eachRun(visit func(run *Run)) {
	for seed := range 24 {
		visit(labtest.Must(Sign(labtest.Seeded(seed), Request{Size: 2 + seed%4, Message: "héllo", Sort: seed%8 < 4})))
	}
}

func scalar(word exhibit.Word) *secp256k1.Scalar { return new(secp256k1.Scalar).SetReducedBytes(&word) }

func point(encoded exhibit.Point) secp256k1.Affine { return labtest.Must(exhibit.Decode("", encoded)) }

func negatedIf(negated bool, p secp256k1.Affine) secp256k1.Affine {
	if negated {
		p.Neg(&p)
	}
	return p
}

func TestDisplayedValuesFitTogether(t *testing.T) {
	eachRun(func(run *Run) {
		signed := exhibit.Signed{PublicKey: run.GroupKey, Digest: sha256.Sum256([]byte("héllo")), Signature: *run.Outcome.Signature}
		if !labtest.BtcecAccepts(signed) || !run.Outcome.Verification.Valid || run.Outcome.Refusal != nil || len(run.Outcome.Accused) > 0 {
			t.Fatalf("%+v", run.Outcome)
		}
		bind := func(pair [2]exhibit.Point) secp256k1.Affine {
			return exhibit.Sum(point(pair[0]), exhibit.Times(*scalar(run.B), point(pair[1])))
		}
		if r := bind(run.AggregateNonce); r.Compressed() != run.R || r.X() != exhibit.Word(signed.Signature[:32]) {
			t.Error("R is not R₁ + b·R₂")
		}
		for i, signer := range run.Signers {
			term := negatedIf(run.KeyNegated, exhibit.Times(*scalar(signer.Coefficient), point(signer.PublicKey)))
			right := exhibit.Sum(negatedIf(run.NonceNegated, bind(signer.PublicNonces)), exhibit.Times(*scalar(run.E), term))
			left := exhibit.TimesG(*scalar(signer.Partial))
			if *run.Outcome.Checks[i] != (Check{signer.Partial, left.Compressed(), right.Compressed(), true}) || left.Compressed() != right.Compressed() {
				t.Errorf("signer %d: %+v", i, run.Outcome.Checks[i])
			}
			if new(exhibit.TimesG(*scalar(signer.Secret))).Compressed() != signer.PublicKey {
				t.Errorf("signer %d has another's secret", i)
			}
			for half, k := range signer.SecretNonces {
				if shown := new(exhibit.TimesG(*scalar(k))).Compressed() == signer.PublicNonces[half]; shown != observe.RevealsSecrets {
					t.Errorf("signer %d: secret nonce shown is %v", i, shown)
				}
			}
		}
	})
}

func TestSortingTheSameKeysChangesTheGroupKey(t *testing.T) {
	eachRun(func(run *Run) {
		request := Request{Size: len(run.Signers), Sort: !run.Sorted}
		for _, signer := range run.Signers {
			request.Secrets = append(request.Secrets, signer.Secret)
		}
		other := labtest.Must(Sign(labtest.Seeded(99), request))
		list := make([]musig2.PublicKey, request.Size)
		for i, signer := range other.Signers {
			if list[signer.Position] = signer.PublicKey; signer.PublicKey != run.Signers[i].PublicKey {
				t.Fatal("the signers changed")
			}
		}
		if other.GroupKey == run.GroupKey || exhibit.IsSorted(list) != request.Sort {
			t.Error("sorting made no difference")
		}
	})
}

func TestEqualKeysEachSign(t *testing.T) {
	run := labtest.Must(Sign(labtest.Seeded(1), Request{Size: 3, Sort: true, Secrets: []exhibit.Word{{1}, {2}, {1}}}))
	if run.Outcome.Signature == nil {
		t.Fatal(*run.Outcome.Refusal)
	}
}

func TestSabotage(t *testing.T) {
	eachRun(func(run *Run) {
		for target := range run.Signers {
			flipped, dropped := labtest.Must(Replay(Sabotage{*run, "flip", target})), labtest.Must(Replay(Sabotage{*run, "drop", target}))
			for _, outcome := range []Outcome{flipped, dropped} {
				if outcome.Signature != nil || outcome.Verification != nil || outcome.Refusal == nil {
					t.Fatalf("%+v", outcome)
				}
				for i, check := range outcome.Checks {
					if i != target && *check != *run.Outcome.Checks[i] {
						t.Errorf("harm to %d changed the check of %d", target, i)
					}
				}
			}
			if check := flipped.Checks[target]; !slices.Equal(flipped.Accused, []int{target}) || check.Valid || check.Left == check.Right {
				t.Errorf("flipping %d accuses %v: %+v", target, flipped.Accused, check)
			}
			if dropped.Checks[target] != nil || len(dropped.Accused) > 0 {
				t.Errorf("dropping %d: %+v", target, dropped)
			}
		}
	})
}

func TestRefusals(t *testing.T) {
	for field, request := range map[string]Request{
		"size": {Size: 6}, "message": {Size: 2, Message: strings.Repeat("a", 1<<20+1)}, "secrets": {Size: 2, Secrets: []exhibit.Word{{1}, {}}},
	} {
		_, err := Sign(labtest.Seeded(1), request)
		labtest.WantFault(t, err, field, "")
	}
	run := labtest.Must(Sign(labtest.Seeded(1), Request{Size: 2}))
	crowded := Run{Signers: []Signer{run.Signers[0], run.Signers[0]}}
	for field, sabotage := range map[string]Sabotage{"signer": {*run, "flip", 2}, "kind": {*run, "", 0}, "run": {crowded, "flip", 0}} {
		_, err := Replay(sabotage)
		labtest.WantFault(t, err, field, "")
	}
}

func TestStepsAgreeWithTheLibrary(t *testing.T) {
	failingStep := map[error]string{
		bip340.ErrPublicKey: "key", bip340.ErrRRange: "range", bip340.ErrSRange: "range",
		bip340.ErrRInfinite: "point", bip340.ErrROdd: "parity", bip340.ErrMismatch: "match",
	}
	met := map[error]bool{}
	compare := func(signed exhibit.Signed) {
		got, err := Verify(signed), bip340.Verify(signed.PublicKey[:], signed.Digest[:], signed.Signature[:])
		last := got.Steps[len(got.Steps)-1]
		if got.Valid != (err == nil) || last.OK != got.Valid || got.Valid && len(got.Steps) != 6 {
			t.Fatalf("%+v, but the library says %v", got, err)
		}
		for cause, id := range failingStep {
			if errors.Is(err, cause) {
				if met[cause] = true; last.ID != id {
					t.Errorf("stopped at %s for %v", last.ID, err)
				}
			}
		}
	}
	key := labtest.Must(exhibit.NewPair(labtest.Seeded(1))).Even()
	good := exhibit.Signed{PublicKey: key.Public.X()}
	good.Signature = labtest.Must(labtest.Must(bip340.NewPrivateKey(new(key.Secret.Bytes())[:])).Sign(labtest.Seeded(2), good.Digest[:]))
	compare(good)
	for i := range 32 {
		altered := [4]exhibit.Signed{good, good, good, good}
		altered[0].PublicKey[i]++
		altered[1].Digest[i]++
		altered[2].Signature[i]++
		altered[3].Signature[32+i]++
		for _, signed := range altered {
			compare(signed)
		}
	}
	largeR, largeS, infinite := good, good, good
	copy(largeR.Signature[:32], strings.Repeat("\xff", 32))
	copy(largeS.Signature[32:], strings.Repeat("\xff", 32))
	e := bip340.Challenge((*exhibit.Word)(good.Signature[:32]), &good.PublicKey, good.Digest[:])
	copy(infinite.Signature[32:], new(e.Mul(&e, &key.Secret).Bytes())[:])
	for _, signed := range []exhibit.Signed{largeR, largeS, infinite} {
		compare(signed)
	}
	if len(met) != len(failingStep) {
		t.Errorf("met only %v", met)
	}
}
