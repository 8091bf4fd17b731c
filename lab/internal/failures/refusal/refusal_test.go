package refusal

import (
	"math/big"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/lab/internal/labtest"
	"github.com/tutti/tutti/scheme/cggmp"
)

func TestTheLibraryAcceptsTheControlAndRefusesTheRest(t *testing.T) {
	sweep.Slow(t)
	outOfRange, unequal, spent := ": "+zk.ErrRange.Error(), ": "+zk.ErrEquation.Error(), cggmp.ErrSpent.Error()
	for name, c := range map[string]struct {
		trial Trial
		want  []string
	}{
		"Alpha-Rays":   {AlphaRays, []string{"", "x" + outOfRange, paillier.ErrSize.Error()}},
		"TSSHOCK":      {TSSHOCK, []string{"", zk.ErrRounds.Error(), "the power of t" + unequal}},
		"BitForge":     {BitForge, []string{"", "q" + outOfRange}},
		"abort":        {AbortLeak, []string{"", "the ciphertext" + unequal, "the ciphertext" + unequal}},
		"presignature": {ReusedPresignature, []string{"", spent, spent}},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			steps := 0
			for _, answer := range labtest.Must(c.trial.Run(labtest.Seeded(1), func(p Progress) {
				if p.Done != steps || p.Done >= p.Total {
					t.Errorf("report %d is %+v", steps, p)
				}
				steps++
			})) {
				if got = append(got, answer.Refusal); answer.Honest != (answer.Refusal == "") {
					t.Errorf("%+v", answer)
				}
			}
			if !slices.Equal(got, c.want) || steps < 2 {
				t.Errorf("got %q after %d reports, want %q", got, steps, c.want)
			}
		})
	}
}

// The refusal would show nothing if the bet were harmless.
func TestTheBetWouldTellTheLastBitIfItWereDecrypted(t *testing.T) {
	b := &bench{random: hedge.Expand(new([32]byte), "bet")}
	pedersen, key, err := b.newKeys()
	if err != nil {
		t.Fatal(err)
	}
	for share := uint64(1000); share < 1004; share++ {
		round := b.newLastRound(pedersen, key, bignum.FromUint64(share))
		signs := paillier.DecryptScalar(group, key, round.betOnEven()).Equal(paillier.DecryptScalar(group, key, round.honest()))
		if signs != (share%2 == 0) {
			t.Errorf("share %d: signs is %v", share, signs)
		}
	}
}

func TestTheRiggedModulusIsMadeOfPrimes(t *testing.T) {
	factors := []*big.Int{new(big.Int).SetBytes(primeAt(2816, 4859).Bytes(352))}
	for _, prime := range smallPrimes {
		factors = append(factors, new(big.Int).SetUint64(prime))
	}
	for i, factor := range factors {
		if !factor.ProbablyPrime(0) {
			t.Errorf("factor %d is composite", i)
		}
	}
}

func TestATrialNeedsRandomness(t *testing.T) {
	if _, err := Trial(BitForge).Run(iotest.ErrReader(iotest.ErrTimeout), nil); err == nil {
		t.Error("ran without randomness")
	}
}
