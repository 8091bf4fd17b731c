package weakened

import (
	"errors"
	"math/rand/v2"

	"github.com/tutti/tutti/lab/internal/smallnum"
)

const (
	rangeMask     = 1 << 20
	rangeResponse = rangeMask + 256*order
)

var (
	errRange    = errors.New("the number is too large")
	errEquation = errors.New("the proof does not add up")
)

// An offer is a ciphertext, with a proof that it holds a small number.
type offer struct {
	key                    publicKey
	ciphertext             int64
	first, response, nonce int64
}

func (o offer) challenge() int64 { return 1 + int64(hash(o.key.n(), o.ciphertext, o.first)[0]) }

// newOffer encrypts k, and makes the proof as if it had encrypted claimed.
func newOffer(random *rand.Rand, key publicKey, k, claimed int64) offer {
	nonce, mask, maskNonce := key.nonce(random), random.Int64N(rangeMask), key.nonce(random)
	o := offer{key: key, ciphertext: key.encrypt(k, nonce), first: key.encrypt(mask, maskNonce)}
	e := o.challenge()
	o.response, o.nonce = mask+e*claimed, smallnum.Mul(maskNonce, smallnum.Power(nonce, e, key.n()), key.n())
	return o
}

func (o offer) verify() error {
	if o.response < 0 || o.response > rangeResponse {
		return errRange
	}
	if o.key.encrypt(o.response, o.nonce) != o.key.add(o.first, o.key.scale(o.ciphertext, o.challenge())) {
		return errEquation
	}
	return nil
}
