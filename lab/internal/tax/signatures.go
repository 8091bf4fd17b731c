package tax

import (
	"crypto/sha256"

	"github.com/tutti/tutti/lab/internal/smallnum"
	"github.com/tutti/tutti/lab/internal/toycurve"
)

const order smallnum.Modulus = toycurve.Order

// public is what a verifier sees, apart from s.
type public struct {
	key, nonce *toycurve.Point
	message    int
}

// multiples of the generator are looked up, since each move of a slider signs hundreds of times.
var multiples = func() (table [order]*toycurve.Point) {
	for k := 1; k < len(table); k++ {
		table[k] = toycurve.Add(table[k-1], toycurve.Generator())
	}
	return table
}()

func timesG(k int) *toycurve.Point { return multiples[k] }

// sumOfPoints adds the signers' public points, as they would without a dealer.
func sumOfPoints(secrets []int) (sum *toycurve.Point) {
	for _, secret := range secrets {
		sum = toycurve.Add(sum, timesG(secret))
	}
	return sum
}

// e is Schnorr's challenge.
func (p public) e() int {
	hash := sha256.Sum256([]byte{byte(p.nonce[0]), byte(p.nonce[1]), byte(p.key[0]), byte(p.key[1]), byte(p.message)})
	return order.Sum(int(hash[0])<<8 | int(hash[1]))
}

// r is the nonce point's x, as ECDSA uses it.
func (p public) r() int { return order.Sum(p.nonce[0]) }

func (p public) signSchnorr(k, x int) int { return order.Sum(k, p.e()*x) }

func (p public) signECDSA(k, x int) int { return order.Mul(order.Inverse(k), p.message+p.r()*x) }

func (p public) verifySchnorr(s int) bool {
	return toycurve.Equal(timesG(s), toycurve.Add(p.nonce, toycurve.Times(p.e(), p.key)))
}

func (p public) verifyECDSA(s int) bool {
	w := order.Inverse(s)
	point := toycurve.Add(timesG(order.Mul(p.message, w)), toycurve.Times(order.Mul(p.r(), w), p.key))
	return point != nil && order.Sum(point[0]) == p.r()
}
