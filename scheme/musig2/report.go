package musig2

import (
	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/internal/crypto/secnonce"
	"github.com/tutti/tutti/observe"
)

// Option configures [AggregateKeys]. The zero Option does nothing.
type Option struct{ observer observe.Observer }

// WithObserver reports intermediate values of the key, of the keys tweaked from
// it and of their sessions. It slows them down, since partials are then checked
// one by one and both sides of each equation are computed. The observer sees
// which keys derive from which, and so can link the group's addresses.
//
// Scalars have 32 bytes, points 33 (zeros for infinity), and flags one. Names
// marked i come with a signer's index:
//
//	keyagg/list-hash         L
//	keyagg/second-key        the key whose coefficient is 1, or zeros
//	keyagg/coefficient    i  a
//	keyagg/term           i  a·P
//	keyagg/key               Q, the sum of the terms
//	tweak/value              t, if [observe.RevealsSecrets]
//	tweak/key                Q after that tweak
//	session/aggregate-nonce  R1 and R2, 66 bytes
//	session/b                the nonce coefficient
//	session/R                the final nonce
//	session/e                the challenge
//	session/nonce-negated    flag: R has an odd y
//	session/key-odd          flag: Q has an odd y
//	session/key-negated      flag: signers negate their keys (g·gacc is -1)
//	verify/nonce          i  the effective nonce ±(R1 + b·R2)
//	verify/left           i  s·G
//	verify/right          i  the effective nonce plus e·a·g·gacc·P
//	sign/partial          i  s
//	sign/k1, sign/k2      i  the secret nonce, likewise
//	sign/secret-key       i  the secret key, likewise
//	signature                the verified result, 64 bytes
func WithObserver(observer observe.Observer) Option { return Option{observer} }

func (g *group) reportScalar(name string, signer int, scalar *secp256k1.Scalar) {
	encoded := scalar.Bytes()
	g.observer.Public(name, signer, encoded[:])
}

func (g *group) reportAffine(name string, signer int, point *secp256k1.Affine) {
	encoded := point.Compressed()
	g.observer.Public(name, signer, encoded[:])
}

func (g *group) reportPoint(name string, signer int, point *secp256k1.Point) {
	g.reportAffine(name, signer, new(secp256k1.Affine).SetPoint(point))
}

func (g *group) reportFlag(name string, flag secp256k1.Choice) {
	g.observer.Public(name, observe.Group, []byte{byte(flag)})
}

func (k *Key) reportAggregation() {
	g := k.group
	if g.observer == nil {
		return
	}
	second := g.secondKey()
	g.observer.Public("keyagg/list-hash", observe.Group, g.listHash[:])
	g.observer.Public("keyagg/second-key", observe.Group, second[:])
	for i := range g.keys {
		var term secp256k1.Point
		g.reportScalar("keyagg/coefficient", i, &g.coefficients[i])
		g.reportPoint("keyagg/term", i, term.VarTimeMultiScalarMult(nil, g.coefficients[i:i+1], g.points[i:i+1]))
	}
	g.reportAffine("keyagg/key", observe.Group, &k.point)
}

func (k *Key) reportTweak(tweak [32]byte) {
	if g := k.group; g.observer != nil {
		g.observer.Secret("tweak/value", observe.Group, tweak[:])
		g.reportAffine("tweak/key", observe.Group, &k.point)
	}
}

func (s *Session) reportSession() {
	g := s.key.group
	if g.observer == nil {
		return
	}
	g.observer.Public("session/aggregate-nonce", observe.Group, s.aggregate[:])
	g.reportScalar("session/b", observe.Group, &s.nonceCoefficient)
	g.reportAffine("session/R", observe.Group, &s.finalNonce)
	g.reportScalar("session/e", observe.Group, &s.challenge)
	g.reportFlag("session/nonce-negated", s.nonceNegated)
	g.reportFlag("session/key-odd", s.key.point.OddY())
	g.reportFlag("session/key-negated", s.keyNegated)
}

func (s *Session) reportEquation(signer int, nonce *[2]secp256k1.Affine, value *secp256k1.Scalar) {
	g := s.key.group
	if g.observer == nil {
		return
	}
	effective := s.bind(nonce)
	if s.nonceNegated == 1 {
		effective.Neg(&effective)
	}
	var left, right secp256k1.Point
	right.VarTimeMultiScalarMult(nil, []secp256k1.Scalar{s.keyWeight(signer)}, g.points[signer:signer+1])
	g.reportPoint("verify/nonce", signer, &effective)
	g.reportPoint("verify/left", signer, left.ScalarBaseMult(value))
	g.reportPoint("verify/right", signer, right.Add(&right, &effective))
}

func (s *Session) reportSigning(signer int, partial Partial, nonce *secnonce.Secret, secret *SecretKey) {
	observer := s.key.group.observer
	observer.Public("sign/partial", signer, partial[:])
	if observe.RevealsSecrets && observer != nil {
		key := secret.Bytes()
		observer.Secret("sign/k1", signer, nonce.Scalars[0][:])
		observer.Secret("sign/k2", signer, nonce.Scalars[1][:])
		observer.Secret("sign/secret-key", signer, key[:])
	}
}
