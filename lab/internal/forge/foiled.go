package forge

import (
	"errors"
	"io"

	"github.com/tutti/tutti/lab/internal/exhibit"
	"github.com/tutti/tutti/signature/bip340"
)

const shownGuesses = 8

// Guess is one answer that the attacker could give in the first run, with the
// victim's nonces in the others as she assumed them.
type Guess struct {
	B           exhibit.Word
	VictimNonce exhibit.Point
	// ForgedNonce is the nonce that the combined partials would fit, and
	// ForgedChallenge the uncut challenge that she would have to aim at.
	ForgedNonce     exhibit.Located
	ForgedChallenge exhibit.Word
}

// Foiled is an attack on the library's signer.
type Foiled struct {
	Guesses []Guess
	// Verified is the verdict on the signature that the attack assembles.
	Verified bool
}

// AgainstNoncePairs runs the same attack on the library's MuSig2.
//
// The library never cuts its challenge, so Wagner's attack at the lab's sizes
// would fail on that ground too. The ROS attack fails only because of b.
func AgainstNoncePairs(rand io.Reader, request Request) (*Foiled, error) {
	a, honest, err := request.newAttacker(rand)
	if err != nil {
		return nil, err
	}
	victim, err := newLibraryVictim(rand, a.group, honest)
	if err != nil {
		return nil, err
	}
	a.victim = victim
	p, _, _, err := a.plan()
	if err != nil {
		return nil, err
	} else if p == nil {
		return nil, errors.New("the search found no four challenges with the right sum; run it again")
	}
	guesses, err := a.guesses(victim, p)
	if err != nil {
		return nil, err
	}
	forged, _, err := a.carryOut(p)
	return &Foiled{guesses, a.group.countValid(forged) == 1}, err
}

// guesses follows the forgery's nonce as her answer in the first run varies.
func (a *attacker) guesses(victim *libraryVictim, p *plan) (guesses []Guess, err error) {
	lists, err := a.options(a.runs[:1], shownGuesses)
	if err != nil {
		return nil, err
	}
	others := exhibit.Minus(p.forgery.sum, exhibit.Times(p.weights[0], p.assumed[0]))
	for _, answer := range lists[0] {
		b, nonce, err := victim.bind(0, a.announce(0, &answer))
		if err != nil {
			return nil, err
		}
		forged := exhibit.Sum(others, exhibit.Times(p.weights[0], nonce))
		challenge := bip340.Challenge(new(forged.X()), &a.group.keyX, forgedDigest[:])
		guesses = append(guesses, Guess{b.Bytes(), nonce.Compressed(), exhibit.Locate(forged), challenge.Bytes()})
	}
	return guesses, nil
}
