package weakened

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/tutti/tutti/lab/internal/smallnum"
	"github.com/tutti/tutti/lab/internal/toycurve"
)

var errLocked = errors.New("the key is locked")

// An owner is Alice in two-party signing: she decrypts what her peer has computed.
type owner struct {
	key           privateKey
	groupKey      *toycurve.Point
	locks, locked bool
}

// AbortLeak signs on after a failure. Mallory's ciphertexts give a valid
// signature only if the next bit of Alice's share is 0.
func AbortLeak(random *rand.Rand, setting Setting) []Step {
	key, ownShare, notes := soundKey(), random.Int64N(order), newNotebook()
	alice := owner{key: key, groupKey: timesG(int64(setting.Secret) + ownShare), locks: setting.Checked}
	encryptedShare := key.encrypt(int64(setting.Secret), key.nonce(random))

	known := int64(0)
	for bit := 0; !notes.solved(); bit++ {
		nonce, m := int64(2)<<bit, random.Int64N(order)
		signed, err := alice.sign(random, m, timesG(nonce), func(r int64) int64 {
			if r%2 == 0 {
				r += order // the same scalar, but one that cannot make an odd number even
			}
			// Dividing modulo N agrees with dividing modulo the order only if there is no remainder.
			factor := smallnum.Mul(r, smallnum.Inverse(nonce, key.n()), key.n())
			return key.affine(random, encryptedShare, factor, divide(m+r*(ownShare+known), nonce)-factor*known)
		})
		sends := fmt.Sprintf("A ciphertext that works only if `x mod %d = %d`", nonce, known)
		if err != nil {
			return notes.refused(sends, err)
		}
		sees := "A signature"
		if !signed {
			sees, known = "A failure", known+nonce/2
		}
		notes.keep(func(x int) bool { return int64(x)%nonce == known })
		notes.write(sends, sees, fmt.Sprintf("`x` ends in binary %0*b", bit+1, known))
	}
	return notes.steps
}

// sign reports whether the peer's ciphertext, made for r, has led to a signature on m.
func (o *owner) sign(random *rand.Rand, m int64, peerNonce *toycurve.Point, peer func(r int64) int64) (bool, error) {
	if o.locked {
		return false, errLocked
	}
	k := 1 + random.Int64N(order-1)
	point := times(k, peerNonce)
	r := int64(point[0])
	s := divide(o.key.decrypt(peer(r)), k)
	valid := toycurve.Equal(times(s, point), toycurve.Add(timesG(m), times(r, o.groupKey)))
	o.locked = o.locks && !valid
	return valid, nil
}
