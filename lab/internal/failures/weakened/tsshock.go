package weakened

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/tutti/tutti/lab/internal/smallnum"
)

const (
	// The primes of the commitments' modulus. Squares modulo the first have
	// order 131, which tells all secrets apart.
	leakyPrime, otherPrime = 263, 359
	commitmentModulus      = leakyPrime * otherPrime

	fullRounds = 128
	patience   = 200
)

// bases commit to x as s^x·t^blind, which hides x if s is a power of t.
type bases struct{ s, t int64 }

// A powerProof claims that it is, with one bit of challenge a round.
type powerProof struct{ firsts, responses []int64 }

// TSSHOCK cuts a proof to one round. Mallory guesses its challenge, and so gets
// bases accepted under which a commitment hides nothing.
func TSSHOCK(random *rand.Rand, setting Setting) []Step {
	// Modulo the leaky prime t is 1, and no power of it is s.
	rigged, notes := bases{s: 4, t: smallnum.Power(4, leakyPrime-1, commitmentModulus)}, newNotebook()
	rounds, length := 1, "one round"
	if setting.Checked {
		rounds, length = fullRounds, fmt.Sprint(fullRounds, " rounds")
	}
	proof, tries := rigged.guessProof(random, rounds)
	sends := fmt.Sprintf("Rigged bases, and try %d at guessing a proof of %s", tries, length)
	if wrong := rigged.wrongRounds(proof); wrong > 0 {
		return notes.refused(sends, fmt.Errorf("%d of the rounds are wrong", wrong))
	}
	notes.write(sends, "Alice accepts them", "Nothing yet")

	commitment := rigged.commit(int64(setting.Secret), random.Int64N(1<<40))
	bare := commitment % leakyPrime
	notes.keep(func(x int) bool { return smallnum.Power(rigged.s, int64(x), leakyPrime) == bare })
	notes.write("An ordinary request to sign",
		fmt.Sprintf("Alice’s commitment %d, which is %d modulo %d", commitment, bare, leakyPrime),
		fmt.Sprintf("`%d^%d mod %d = %d`", rigged.s, notes.left[0], leakyPrime, bare))
	return notes.steps
}

func (b bases) commit(x, blind int64) int64 {
	return smallnum.Mul(smallnum.Power(b.s, x, commitmentModulus), smallnum.Power(b.t, blind, commitmentModulus), commitmentModulus)
}

func (b bases) challenges(firsts []int64) (bits []int64) {
	sum := hash(append([]int64{b.s, b.t}, firsts...)...)
	for round := range firsts {
		bits = append(bits, int64(sum[round/8]>>(round%8)&1))
	}
	return bits
}

// wrongRounds counts those in which t^response is not first·s^challenge.
func (b bases) wrongRounds(proof powerProof) (wrong int) {
	for round, bit := range b.challenges(proof.firsts) {
		if b.commit(0, proof.responses[round]) != smallnum.Mul(proof.firsts[round], b.commit(bit, 0), commitmentModulus) {
			wrong++
		}
	}
	return wrong
}

// guessProof bets that every challenge is 0, and starts again until it is or her patience ends.
func (b bases) guessProof(random *rand.Rand, rounds int) (proof powerProof, tries int) {
	for tries = 1; ; tries++ {
		proof = powerProof{}
		for range rounds {
			response := random.Int64N(otherPrime)
			proof.firsts, proof.responses = append(proof.firsts, b.commit(0, response)), append(proof.responses, response)
		}
		if tries == patience || !slices.Contains(b.challenges(proof.firsts), 1) {
			return proof, tries
		}
	}
}
