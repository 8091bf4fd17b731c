package schnorr2018

import (
	"crypto/sha256"
	"math/big"
	"slices"

	decred "github.com/decred/dcrd/dcrec/secp256k1/v4"
)

// This file follows the draft step by step, on math/big and decred's curve. It
// shares no code with the package, and adds points where the package adds secrets.

var order, prime = decred.Params().N, decred.Params().P

func integer(b []byte) *big.Int { return new(big.Int).SetBytes(b) }

func bytes32(x *big.Int) []byte { return x.FillBytes(make([]byte, 32)) }

func hashToInteger(parts ...[]byte) *big.Int {
	digest := sha256.Sum256(slices.Concat(parts...))
	return new(big.Int).Mod(integer(digest[:]), order)
}

// point is affine, with zeros for infinity.
type point struct{ decred.JacobianPoint }

func generator() point {
	var g point
	decred.ScalarBaseMultNonConst(new(decred.ModNScalar).SetInt(1), &g.JacobianPoint)
	return g
}

// plus returns p + k·q.
func (p point) plus(k *big.Int, q point) (sum point) {
	var scalar decred.ModNScalar
	var product decred.JacobianPoint
	scalar.SetByteSlice(bytes32(new(big.Int).Mod(k, order)))
	decred.ScalarMultNonConst(&scalar, &q.JacobianPoint, &product)
	decred.AddNonConst(&p.JacobianPoint, &product, &sum.JacobianPoint)
	sum.ToAffine()
	return sum
}

func (p point) x() []byte { return p.X.Bytes()[:] }

func (p point) squareY() bool { return big.Jacobi(integer(p.Y.Bytes()[:]), prime) == 1 }

func (p point) compressed() []byte { return decred.NewPublicKey(&p.X, &p.Y).SerializeCompressed() }

// referenceSign is plain signing for one unweighted key, naive aggregation for
// several, and non-interactive MuSig if weighted.
func referenceSign(secrets [][]byte, message []byte, weighted bool) (signature, publicKey []byte) {
	var keys []point
	var list []byte
	var nonce, aggregate point
	for i, d := range secrets {
		keys = append(keys, point{}.plus(integer(d), generator()))
		list = append(list, keys[i].compressed()...)
		nonce = nonce.plus(hashToInteger(d, message), generator())
	}
	listHash := sha256.Sum256(list)
	var weights []*big.Int
	for i, key := range keys {
		weights = append(weights, big.NewInt(1))
		if weighted {
			weights[i] = hashToInteger(listHash[:], key.compressed())
		}
		aggregate = aggregate.plus(weights[i], key)
	}
	e, s := hashToInteger(nonce.x(), aggregate.compressed(), message), new(big.Int)
	for i, d := range secrets {
		k := hashToInteger(d, message)
		if !nonce.squareY() {
			k.Sub(order, k)
		}
		term := new(big.Int).Mul(e, weights[i])
		s.Add(s, k).Add(s, term.Mul(term, integer(d))).Mod(s, order)
	}
	return slices.Concat(nonce.x(), bytes32(s)), aggregate.compressed()
}

func referenceVerify(publicKey, message, signature []byte) bool {
	parsed, err := decred.ParsePubKey(publicKey)
	if err != nil || len(publicKey) != 33 || len(message) != 32 || len(signature) != 64 {
		return false
	}
	r, s := signature[:32], integer(signature[32:])
	if integer(r).Cmp(prime) >= 0 || s.Cmp(order) >= 0 {
		return false
	}
	var key point
	parsed.AsJacobian(&key.JacobianPoint)
	e := hashToInteger(r, publicKey, message)
	nonce := point{}.plus(s, generator()).plus(e.Neg(e), key)
	return nonce.squareY() && slices.Equal(nonce.x(), r) // infinity's y of zero is no square
}
