package forge

import (
	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/lab/internal/exhibit"
)

// An option is a nonce that the attacker could send, and what would follow.
type option struct {
	secret secp256k1.Scalar
	// sum is R. Its y is even, so that nobody negates their nonce.
	sum       secp256k1.Affine
	challenge secp256k1.Scalar
}

// stride is how many nonces share one inversion.
const stride = 256

// options finds count options for each run. The attacker's nonces are
// consecutive from a random start, so that each costs an addition instead of a
// multiplication. That would give her key away to anyone who guessed it, which
// is no concern of the victim's.
func (a *attacker) options(runs []invitation, count int) ([][]option, error) {
	start, err := exhibit.NewPair(a.rand)
	if err != nil {
		return nil, err
	}
	secret, one, g := start.Secret, new(secp256k1.Scalar).SetUint64(1), secp256k1.Generator()
	sum := new(secp256k1.Point).SetAffine(&start.Public)
	projective, affine := make([]secp256k1.Point, stride), make([]secp256k1.Affine, stride)

	lists := make([][]option, len(runs))
	for i := range runs {
		run := &runs[i]
		list := make([]option, 0, count)
		sum.VarTimeAddAffine(sum, &run.nonce)
		for len(list) < count {
			// Half of the sums have an odd y.
			steps := min(2*(count-len(list))+1, stride)
			for j := range steps {
				projective[j] = *sum.VarTimeAddAffine(sum, &g)
			}
			secp256k1.Normalize(affine[:steps], projective[:steps])
			for j := range steps {
				secret.Add(&secret, one)
				if len(list) < count && affine[j].OddY() == 0 {
					nonceX := affine[j].X()
					list = append(list, option{secret, affine[j], a.group.challenge(&nonceX, &run.digest)})
					a.hashes++
				}
			}
		}
		sum.VarTimeAddAffine(sum, new(secp256k1.Affine).Neg(&run.nonce))
		lists[i] = list
	}
	return lists, nil
}
