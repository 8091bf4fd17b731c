package weakened

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tutti/tutti/lab/internal/labtest"
	"github.com/tutti/tutti/lab/internal/smallnum"
	"github.com/tutti/tutti/lab/internal/toycurve"
)

func play(model Model, secret int, checked bool) []Step {
	return labtest.Must(model.Play(labtest.Seeded(secret), Setting{secret, checked}))
}

func TestEachModelLeaksEverySecret(t *testing.T) {
	for name, c := range map[string]struct {
		model Model
		steps int
	}{
		"Alpha-Rays": {AlphaRays, 4}, "TSSHOCK": {TSSHOCK, 2}, "BitForge": {BitForge, 4},
		"abort": {AbortLeak, 7}, "presignature": {ReusedPresignature, 2},
	} {
		for secret := 1; secret < order; secret++ {
			steps := play(c.model, secret, false)
			if last := steps[len(steps)-1]; last.Refused || !slices.Equal(last.Left, []int{secret}) || len(steps) > c.steps {
				t.Fatalf("%s, secret %d: %+v", name, secret, steps)
			}
		}
	}
}

func TestEachLeakHasItsShape(t *testing.T) {
	const secret = 89
	for i, width := range []int{48, 16} {
		if left := play(AlphaRays, secret, false)[i].Left; len(left) > width || left[len(left)-1]-left[0] != len(left)-1 {
			t.Errorf("Alpha-Rays leaves %v, want an interval of at most %d", left, width)
		}
	}
	wantResidue := func(step Step, modulus int) {
		want := slices.DeleteFunc(newNotebook().left, func(x int) bool { return x%modulus != secret%modulus })
		if !slices.Equal(step.Left, want) {
			t.Errorf("%s leaves %v, want %v", step.Sends, step.Left, want)
		}
	}
	for i, modulus := range []int{1, 3, 15, 255} {
		wantResidue(play(BitForge, secret, false)[i], modulus)
	}
	for bit, step := range play(AbortLeak, secret, false) {
		wantResidue(step, 2<<bit)
	}
}

func TestTheCheckLeavesEverySecretPossible(t *testing.T) {
	for reason, model := range map[string]Model{
		errRange.Error(): AlphaRays, "rounds are wrong": TSSHOCK, "the factor 3": BitForge, errSpent.Error(): ReusedPresignature,
	} {
		for secret := 1; secret < order; secret += 9 {
			steps := play(model, secret, true)
			if last := steps[len(steps)-1]; !last.Refused || !strings.Contains(last.Sees, reason) || len(last.Left) != order-1 {
				t.Fatalf("secret %d: got %+v, want %q", secret, last, reason)
			}
		}
	}
}

// A lock cannot take back what the guesses up to the first wrong one have told.
func TestTheLockEndsTheLeakAtTheFirstFailure(t *testing.T) {
	for secret := 1; secret < order; secret++ {
		steps, answers := play(AbortLeak, secret, true), bits.TrailingZeros(uint(secret))+1
		last := steps[len(steps)-1]
		if secret == 64 { // six right guesses, after which nothing else is left
			if !slices.Equal(last.Left, []int{64}) {
				t.Errorf("the lucky secret: %+v", last)
			}
		} else if !last.Refused || len(steps) != answers+1 || len(last.Left) < max(2, (order-1)>>answers) {
			t.Errorf("secret %d: %+v", secret, steps)
		}
	}
}

func TestTheChecksLetHonestPeersThrough(t *testing.T) {
	random, key, alice := rand.New(rand.NewPCG(1, 2)), soundKey(), Setting{Secret: 89, Checked: true}
	for k := range int64(order) {
		product, maskPoint, err := multiplyAndShowMask(random, alice, newOffer(random, key.publicKey, k, k))
		if err != nil || !toycurve.Equal(timesG(key.decrypt(product)-k*89), maskPoint) {
			t.Fatalf("multiplying by %d: %v", k, err)
		}
	}
	if err := checkFactors(key.publicKey); err != nil {
		t.Error(err)
	}

	const logarithm = 77
	sound := bases{s: smallnum.Power(4, logarithm, commitmentModulus), t: 4}
	proof, _ := sound.guessProof(random, fullRounds)
	for round, bit := range sound.challenges(proof.firsts) {
		proof.responses[round] += bit * logarithm
	}
	if wrong := sound.wrongRounds(proof); wrong != 0 {
		t.Errorf("%d rounds of an honest proof are wrong", wrong)
	}

	signer := owner{key: key, groupKey: timesG(89), locks: true}
	for m := range int64(20) {
		signed, err := signer.sign(random, m, timesG(5), func(r int64) int64 { return key.encrypt(divide(m+r*89, 5), 2) })
		if !signed || err != nil {
			t.Fatalf("an honest signature on %d: %v", m, err)
		}
	}
}

func TestOnlyASmallFactorGetsAHugeNumberThroughTheRangeProof(t *testing.T) {
	random, key := rand.New(rand.NewPCG(3, 4)), soundKey()
	for range 200 {
		if _, err := multiplyInRange(random, Setting{Secret: 1}, newOffer(random, key.publicKey, key.n()/3, 0)); err == nil {
			t.Fatal("a false claim passed under a sound key")
		}
	}
}

func TestPlayRefusesBadInput(t *testing.T) {
	for _, secret := range []int{0, order} {
		_, err := Model(BitForge).Play(labtest.Seeded(1), Setting{Secret: secret})
		labtest.WantFault(t, err, "secret", "from 1 to 126")
	}
	if _, err := Model(BitForge).Play(iotest.ErrReader(iotest.ErrTimeout), Setting{Secret: 1}); err == nil {
		t.Error("played without randomness")
	}
}
