// Package tax splits Schnorr and ECDSA signatures among signers, with small numbers.
package tax

import (
	"io"
	"slices"

	"github.com/tutti/tutti/lab/internal/bridge"
)

// Methods returns what the exhibit offers the page.
func Methods(rand io.Reader) bridge.Methods {
	return bridge.Methods{
		"tax.draw": bridge.Random(rand, Draw),
		"tax.work": bridge.Pure(Work),
	}
}

// Worked is both schemes on one set of secrets. With an Obstacle it has nothing else.
type Worked struct {
	Obstacle       string
	Order          int
	Key, Nonce     int
	E, R           int
	Schnorr, ECDSA Split
	Masked         Masked
}

// A Split has each signer apply the lone signer's formula to their own parts.
type Split struct {
	Partials []int
	Sum      int
	// Whole is what one signer with the whole key and nonce gets.
	Whole int
	Valid bool
	// Sweep is Valid for each nonce of the first signer that leaves no obstacle.
	Sweep []bool
}

// Work signs in both schemes, from the parts and from the whole.
func Work(secrets Secrets) (Worked, error) {
	if err := secrets.check(); err != nil {
		return Worked{}, err
	}
	if obstacle := secrets.obstacle(); obstacle != "" {
		return Worked{Obstacle: obstacle}, nil
	}
	p := secrets.public()
	return Worked{
		Order: int(order), Key: order.Sum(secrets.Keys...), Nonce: order.Sum(secrets.Nonces...), E: p.e(), R: p.r(),
		Schnorr: scheme{public.signSchnorr, public.verifySchnorr}.splitAndSweep(secrets),
		ECDSA:   scheme{public.signECDSA, public.verifyECDSA}.splitAndSweep(secrets),
		Masked:  mask(secrets),
	}, nil
}

type scheme struct {
	sign   func(p public, k, x int) int
	verify func(p public, s int) bool
}

func (c scheme) split(secrets Secrets) (split Split) {
	p := secrets.public()
	for i, key := range secrets.Keys {
		split.Partials = append(split.Partials, c.sign(p, secrets.Nonces[i], key))
	}
	split.Sum = order.Sum(split.Partials...)
	split.Whole = c.sign(p, order.Sum(secrets.Nonces...), order.Sum(secrets.Keys...))
	split.Valid = c.verify(p, split.Sum)
	return split
}

func (c scheme) splitAndSweep(secrets Secrets) Split {
	split := c.split(secrets)
	secrets.Nonces = slices.Clone(secrets.Nonces)
	for secrets.Nonces[0] = 1; secrets.Nonces[0] <= largest; secrets.Nonces[0]++ {
		if secrets.obstacle() == "" {
			split.Sweep = append(split.Sweep, c.split(secrets).Valid)
		}
	}
	return split
}
