package nonce

import (
	"crypto/sha256"
	"strings"
	"testing"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/lab/internal/exhibit"
	"github.com/tutti/tutti/lab/internal/labtest"
	"github.com/tutti/tutti/scheme/musig2"
)

func newScene() Scene { return labtest.Must(NewScene(labtest.Seeded(1), struct{}{})) }

// bound returns R₁ + b·R₂ over the scene's nonces and the attacker's.
func bound(scene Scene, announced []exhibit.Point, b exhibit.Word) exhibit.Point {
	sums := labtest.Must(scene.honestSums())
	for half, point := range announced {
		sums[half] = exhibit.Sum(sums[half], labtest.Must(exhibit.Decode("", point)))
	}
	return new(exhibit.Sum(sums[0], exhibit.Times(*new(secp256k1.Scalar).SetReducedBytes(&b), sums[1]))).Compressed()
}

func TestSingleNoncesAreSteeredAtOnce(t *testing.T) {
	scene, g := newScene(), new(secp256k1.Generator()).Compressed()
	got := labtest.Must(Steer(labtest.Seeded(2), Aim{scene, "single", " 1 ", 5, nil}))
	if first := got.Steers[0]; len(got.Steers) != 1 || !first.Hit || first.B != nil || got.Target.Point != g || bound(scene, first.Announced, exhibit.Word{}) != g {
		t.Errorf("%+v", got)
	}
}

func TestPairsMoveWithEveryAttempt(t *testing.T) {
	scene, lastB := newScene(), &exhibit.Word{7}
	got := labtest.Must(Steer(labtest.Seeded(2), Aim{scene, "pairs", "0xC0FFEE", 12, lastB}))
	landings := map[exhibit.Point]bool{}
	for i, attempt := range got.Steers {
		if bound(scene, attempt.Announced, *attempt.AssumedB) != got.Target.Point {
			t.Errorf("attempt %d would have missed even with its b", i)
		}
		if attempt.Hit || *attempt.AssumedB != *lastB || bound(scene, attempt.Announced, *attempt.B) != attempt.Landed.Point {
			t.Errorf("attempt %d: %+v", i, attempt)
		}
		lastB, landings[attempt.Landed.Point] = attempt.B, true
	}
	if len(landings) != 12 {
		t.Errorf("%d landings", len(landings))
	}
}

func TestTwoSignaturesWithOneNonceGiveTheKeyAway(t *testing.T) {
	for seed := range 8 {
		leak := labtest.Must(Reuse(labtest.Seeded(seed), Messages{"", "二"}))
		for i, message := range []string{"", "二"} {
			signature := [64]byte(append(leak.Nonce[1:], leak.S[i][:]...))
			if !labtest.BtcecAccepts(exhibit.Signed{PublicKey: exhibit.Word(leak.PublicKey[1:]), Digest: sha256.Sum256([]byte(message)), Signature: signature}) {
				t.Errorf("signature %d is not real", i)
			}
		}
		if !leak.Matches || labtest.Must(musig2.NewSecretKey(leak.Recovered[:])).PublicKey() != leak.PublicKey {
			t.Errorf("%+v", leak)
		}
	}
}

func TestTheLibraryRefusesTheSecondUse(t *testing.T) {
	got := labtest.Must(Refuse(labtest.Seeded(1), Messages{"one", "two"}))
	if got.Partial == (musig2.Partial{}) || got.Refusal == nil || *got.Refusal != musig2.ErrNonceSpent.Error() {
		t.Errorf("%+v", got)
	}
}

func TestRefusals(t *testing.T) {
	scene, huge := newScene(), strings.Repeat("a", 1<<20+1)
	for field, aim := range map[string]Aim{
		"target": {scene, "pairs", "ten", 1, nil}, "attempts": {scene, "pairs", "1", 0, nil},
		"design": {scene, "triples", "1", 1, nil}, "scene": {Scene{}, "single", "1", 1, nil},
	} {
		_, err := Steer(labtest.Seeded(1), aim)
		labtest.WantFault(t, err, field, "")
	}
	for messages, field := range map[Messages]string{{huge, ""}: "first", {"", huge}: "second", {"same", "same"}: "second"} {
		_, err := Reuse(labtest.Seeded(1), messages)
		labtest.WantFault(t, err, field, "")
	}
}
