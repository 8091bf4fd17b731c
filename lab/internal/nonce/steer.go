// Package nonce is the exhibit on what goes wrong with nonces: a last signer
// who steers their sum, and a signer who uses one twice.
package nonce

import (
	"crypto/sha256"
	"io"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/lab/internal/exhibit"
	"github.com/tutti/tutti/lab/internal/fault"
	"github.com/tutti/tutti/lab/internal/typed"
	"github.com/tutti/tutti/observe"
	"github.com/tutti/tutti/scheme/musig2"
)

const (
	honestSigners = 2
	maxAttempts   = 256
	steerMessage  = "Steer the nonce"
)

// Scene is a run in which everyone but the attacker has sent their nonces.
type Scene struct {
	// Keys ends with the attacker's.
	Keys   []musig2.PublicKey
	Nonces [][2]exhibit.Point
}

// NewScene draws the keys and the honest nonces.
func NewScene(rand io.Reader, _ struct{}) (Scene, error) {
	secrets, err := exhibit.NewSecrets(rand, honestSigners+1)
	if err != nil {
		return Scene{}, err
	}
	_, nonces, err := exhibit.NewNonces(rand, secrets[:honestSigners])
	scene := Scene{Keys: exhibit.PublicKeys(secrets)}
	for _, nonce := range nonces {
		scene.Nonces = append(scene.Nonces, exhibit.Halves(nonce))
	}
	return scene, err
}

// Aim asks for R to be Target·G.
type Aim struct {
	Scene Scene
	// Design is "single" or "pairs".
	Design, Target string
	Attempts       int
	// LastB continues an earlier series of attempts.
	LastB *exhibit.Word
}

// Attempt is what the attacker announced, and the R that came of it.
type Attempt struct {
	Announced []exhibit.Point
	// AssumedB and B are nil with single nonces.
	AssumedB, B *exhibit.Word
	Landed      exhibit.Located
	Hit         bool
}

// Steering is a series of attempts. With single nonces one is enough.
type Steering struct {
	// Honest is the sum of the honest signers' first nonces.
	Target, Honest exhibit.Located
	Steers         []Attempt
}

// Steer solves for the attacker's nonce under the design that aim names.
func Steer(rand io.Reader, aim Aim) (*Steering, error) {
	number, err := typed.Number("target", aim.Target)
	if err != nil {
		return nil, err
	}
	if err := fault.UnlessBetween("attempts", aim.Attempts, 1, maxAttempts); err != nil {
		return nil, err
	}
	honest, err := aim.Scene.honestSums()
	if err != nil {
		return nil, err
	}
	target := exhibit.TimesG(number)
	steering := &Steering{Target: exhibit.Locate(target), Honest: exhibit.Locate(honest[0])}
	switch aim.Design {
	case "single":
		steering.Steers = []Attempt{steerSingle(honest[0], target)}
	case "pairs":
		steering.Steers, err = steerPairs(rand, aim, honest, target)
	default:
		err = fault.In("design", "The design is either single or pairs.")
	}
	return steering, err
}

func steerSingle(honest, target secp256k1.Affine) Attempt {
	announced := exhibit.Minus(target, honest)
	landed := exhibit.Locate(exhibit.Sum(honest, announced))
	return Attempt{Announced: []exhibit.Point{announced.Compressed()}, Landed: landed, Hit: landed.Point == target.Compressed()}
}

// steerPairs keeps a second nonce of the attacker's own, and solves
// R₁ + b·R₂ = target for her first. That takes b, which is a hash of the answer.
//
// She could instead cancel R₂ and so fix R, but not the honest signers' part of
// it, which is what a forgery needs: package forge shows that.
func steerPairs(rand io.Reader, aim Aim, honest [2]secp256k1.Affine, target secp256k1.Affine) ([]Attempt, error) {
	key, record, err := exhibit.Aggregate(aim.Scene.Keys)
	if err != nil {
		return nil, fault.In("scene", "These keys cannot be aggregated (%v).", err)
	}
	second, err := exhibit.NewPair(rand)
	if err != nil {
		return nil, err
	}
	var b secp256k1.Scalar
	if b.SetUint64(1); aim.LastB != nil {
		b.SetReducedBytes(aim.LastB)
	}
	digest, secondSum := sha256.Sum256([]byte(steerMessage)), exhibit.Sum(honest[1], second.Public)
	attempts := make([]Attempt, aim.Attempts)
	for i := range attempts {
		first := exhibit.Minus(target, exhibit.Sum(honest[0], exhibit.Times(b, secondSum)))
		announced := [2]exhibit.Point{first.Compressed(), second.Public.Compressed()}
		if _, err := musig2.NewSession(key, aim.Scene.noncesWith(announced), digest[:]); err != nil {
			return nil, err
		}
		assumed, landed := b.Bytes(), exhibit.Locate(record.Affine("session/R", observe.Group))
		b = record.Scalar("session/b", observe.Group)
		attempts[i] = Attempt{announced[:], &assumed, new(b.Bytes()), landed, landed.Point == target.Compressed()}
	}
	return attempts, nil
}

// honestSums adds up the first nonces, and the second.
func (s Scene) honestSums() (sums [2]secp256k1.Affine, err error) {
	if len(s.Nonces) != honestSigners || len(s.Keys) != honestSigners+1 {
		return sums, fault.In("scene", "A scene has %d keys and %d nonce pairs.", honestSigners+1, honestSigners)
	}
	for _, pair := range s.Nonces {
		for half := range pair {
			point, err := exhibit.Decode("scene", pair[half])
			if err != nil {
				return sums, err
			}
			sums[half] = exhibit.Sum(sums[half], point)
		}
	}
	return sums, nil
}

func (s Scene) noncesWith(attacker [2]exhibit.Point) (nonces []musig2.PublicNonce) {
	for _, pair := range s.Nonces {
		nonces = append(nonces, exhibit.JoinHalves(pair))
	}
	return append(nonces, exhibit.JoinHalves(attacker))
}
