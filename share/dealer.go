package share

import (
	cryptorand "crypto/rand"
	"fmt"
	"io"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/transcript"
)

// FromSecret returns a whole private key as the one share of a 1-of-1 group, in
// epoch 0. [Deal] or [Reshare] then spreads it over a real group.
func FromSecret(c curve.Name, secret []byte, chainCode [32]byte) (*Share, error) {
	g, err := arithmeticOf(c)
	if err != nil {
		return nil, err
	}
	return g.whole(secret, chainCode)
}

func (g group[P, S]) whole(secret []byte, chainCode [32]byte) (*Share, error) {
	x, err := g.ParseScalar(secret)
	if err != nil {
		return nil, fmt.Errorf("secret: %w", err)
	}
	key := g.BaseMul(x)
	public, err := g.publish(Table[P, S]{Key: key, Positions: g.counting(1), Shares: []P{key}}, 1, chainCode, Epoch{})
	if err != nil {
		return nil, err
	}
	return newShare(public, 0, x.Bytes()), nil
}

// Deal splits a whole key, that is a share with threshold 1, into the shares of
// the next epoch. The caller sees them all, and so must be trusted. A nil rand
// means the system's generator.
func Deal(rand io.Reader, whole *Share, holders, threshold int) ([]*Share, error) {
	if whole.missing() {
		return nil, errNoShare
	}
	if err := whole.public.checkSuccessor(); err != nil {
		return nil, err
	}
	if whole.public.Threshold() != 1 {
		return nil, ErrNotWhole
	}
	if err := checkThreshold(holders, threshold); err != nil {
		return nil, err
	}
	if rand == nil {
		rand = cryptorand.Reader
	}
	return whole.public.group.deal(rand, whole, holders, threshold)
}

func (g group[P, S]) deal(rand io.Reader, whole *Share, holders, threshold int) ([]*Share, error) {
	source, err := newSource(rand, whole.secret(), transcript.Int(holders), transcript.Int(threshold))
	if err != nil {
		return nil, err
	}
	defer source.erase()
	coefficients := g.drawPolynomial(source, threshold)
	defer clear(coefficients)
	if coefficients[0], err = Scalar(g.Group, whole); err != nil {
		return nil, err
	}

	t := Table[P, S]{Key: g.tableOf(whole.public).Key, Positions: g.counting(holders)}
	secrets := make([]S, holders)
	defer clear(secrets)
	for i, x := range t.Positions {
		secrets[i] = evaluate(coefficients, x)
	}
	t.Shares = g.baseMulAll(secrets)
	epoch := Epoch{whole.public.record.Counter + 1, transcript.Sum("tutti/share/dealt", g.EncodePoints(t.Shares)...)}
	public, err := g.publish(t, threshold, whole.public.ChainCode(), epoch)
	if err != nil {
		return nil, err
	}
	shares := make([]*Share, holders)
	for i, secret := range secrets {
		shares[i] = newShare(public, i, secret.Bytes())
	}
	return shares, nil
}

// Combine rebuilds the whole key from a quorum of shares of one epoch, in the
// form that [FromSecret] returns. Whoever calls it holds the key alone.
func Combine(shares []*Share) (whole *Share, err error) {
	if len(shares) == 0 {
		return nil, fmt.Errorf("%w: there are none", ErrQuorum)
	}
	seen := map[int]bool{}
	for _, s := range shares {
		switch {
		case s.missing():
			return nil, errNoShare
		case s.public.record.Shifted:
			return nil, ErrShifted
		case !s.public.Equal(shares[0].public):
			return nil, ErrMixed
		case seen[s.index]:
			return nil, fmt.Errorf("%w: holder %d's share is here twice", errPosition, s.index)
		}
		seen[s.index] = true
	}
	public := shares[0].public
	if len(shares) < public.Threshold() {
		return nil, fmt.Errorf("%w: %d of the %d needed", ErrQuorum, len(shares), public.Threshold())
	}
	return public.group.combine(shares)
}

func (g group[P, S]) combine(shares []*Share) (*Share, error) {
	public := shares[0].public
	var positions []S
	for _, s := range shares {
		positions = append(positions, g.tableOf(public).Positions[s.index])
	}
	var sum S
	for i, weight := range Lagrange(g.Group, positions) {
		x, err := Scalar(g.Group, shares[i])
		if err != nil {
			return nil, err
		}
		sum = sum.Add(weight.Mul(x))
	}
	secret := sum.Bytes()
	defer clear(secret)
	return g.whole(secret, public.ChainCode())
}
