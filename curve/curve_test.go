package curve_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/ed25519"
	"github.com/tutti/tutti/curve/ed448"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/curve/p256"
	"github.com/tutti/tutti/curve/ristretto255"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestGroups(t *testing.T) {
	testGroup(t, k256.Group{}, "fffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141")
	testGroup(t, p256.Group{}, "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551")
	testGroup(t, ed25519.Group{}, "1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed")
	testGroup(t, ristretto255.Group{}, "1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed")
	testGroup(t, ed448.Group{}, "3fffffffffffffffffffffffffffffffffffffffffffffffffffffff7cca23e9c44edb49aed63690216cc2728dc58f552378c292ab5844f3")
}

func testGroup[P curve.Point[P, S], S curve.Scalar[S]](t *testing.T, g curve.Group[P, S], hexOrder string) {
	order, _ := new(big.Int).SetString(hexOrder, 16)
	t.Run(string(g.Name())+"/scalars", func(t *testing.T) { testScalars(t, g, order) })
	t.Run(string(g.Name())+"/laws", func(t *testing.T) { testLaws(t, g) })
	t.Run(string(g.Name())+"/encodings", func(t *testing.T) { testEncodings(t, g) })
}

func testScalars[P curve.Point[P, S], S curve.Scalar[S]](t *testing.T, g curve.Group[P, S], order *big.Int) {
	encode := func(n *big.Int, size int) []byte {
		b := n.FillBytes(make([]byte, size))
		if g.Name() != curve.Secp256k1 && g.Name() != curve.P256 {
			slices.Reverse(b)
		}
		return b
	}
	same := func(what string, got S, want *big.Int) {
		if want == nil {
			want = new(big.Int) // the inverse of zero
		}
		if !bytes.Equal(got.Bytes(), encode(want.Mod(want, order), g.ScalarSize())) || got.IsZero() != (want.Sign() == 0) {
			t.Errorf("%s: got %x, want %x", what, got.Bytes(), want)
		}
	}
	plus := func(n *big.Int, k int64) *big.Int { return new(big.Int).Add(n, big.NewInt(k)) }
	limit := new(big.Int).Lsh(big.NewInt(1), uint(8*g.WideSize()))
	values := []*big.Int{new(big.Int), big.NewInt(1), plus(order, -1), order, plus(order, 1), plus(limit, -1)}
	for range 10 {
		values = append(values, must(rand.Int(rand.Reader, limit)))
	}
	for _, x := range values {
		a := g.ReduceScalar(encode(x, g.WideSize()))
		same("reduce", must(g.ParseScalar(a.Bytes())), plus(x, 0))
		same("reduce short", g.ReduceScalar(encode(x, (x.BitLen()+7)/8)), plus(x, 0))
		same("neg", a.Neg(), new(big.Int).Neg(x))
		same("invert", a.Invert(), new(big.Int).ModInverse(x, order))
		for _, y := range values {
			b := g.ReduceScalar(encode(y, g.WideSize()))
			same("add", a.Add(b), new(big.Int).Add(x, y))
			same("sub", a.Sub(b), new(big.Int).Sub(x, y))
			same("mul", a.Mul(b), new(big.Int).Mul(x, y))
		}
	}
	same("small", g.NewScalar(1<<63+5), new(big.Int).SetUint64(1<<63+5))
	batch := []S{g.NewScalar(2), g.NewScalar(3), g.NewScalar(4)}
	curve.InvertScalars(batch)
	for i, inverse := range batch {
		same("batch", inverse, new(big.Int).ModInverse(big.NewInt(int64(i+2)), order))
	}

	size := g.ScalarSize()
	topByte := new(big.Int).Lsh(big.NewInt(0xff), uint(8*size-8))
	for want, inputs := range map[error][][]byte{
		curve.ErrScalarRange: {encode(order, size), encode(plus(order, 1), size), encode(topByte.Or(topByte, order), size)},
		curve.ErrLength:      {nil, make([]byte, size-1), make([]byte, size+1)},
	} {
		for _, b := range inputs {
			if _, err := g.ParseScalar(b); !errors.Is(err, want) {
				t.Errorf("%x: got %v, want %v", b, err, want)
			}
		}
	}
	for _, broken := range [][]byte{nil, make([]byte, 200)} {
		if _, err := curve.RandomScalar(g, bytes.NewReader(broken)); err == nil {
			t.Errorf("%d zeros gave a random scalar", len(broken))
		}
	}
	if text := fmt.Sprintf("%v %x %#v", batch[0], any(batch[0]), g.Generator()); strings.Count(text, "hidden") != 3 {
		t.Errorf("printed %s", text)
	}
}

func testLaws[P curve.Point[P, S], S curve.Scalar[S]](t *testing.T, g curve.Group[P, S]) {
	var identity P
	one := g.NewScalar(1)
	scalars := []S{g.NewScalar(0), one, one.Neg(), must(curve.RandomScalar(g, rand.Reader)), must(curve.RandomScalar(g, rand.Reader))}
	for i, a := range scalars {
		for j, b := range scalars {
			p, q := g.BaseMul(a), g.Generator().Mul(b)
			for law, obeyed := range map[string]bool{
				"add":      p.Add(q).Equal(g.BaseMul(a.Add(b))),
				"sub":      p.Sub(q).Equal(g.BaseMul(a.Sub(b))),
				"neg":      p.Neg().Equal(g.BaseMul(a.Neg())),
				"double":   p.Double().Equal(g.BaseMul(a.Add(a))),
				"mul":      p.Mul(b).Equal(g.BaseMul(a.Mul(b))),
				"equal":    p.Equal(q) == (i == j) && a.Equal(b) == (i == j),
				"identity": p.IsIdentity() == (i == 0) && p.Add(identity).Equal(p),
				"sum": g.VarTimeMultiMul(a, []S{b, a, b, a}, []P{p, q, identity, g.Generator().Neg()}).
					Equal(g.BaseMul(a.Mul(b).Add(a.Mul(b)))),
				"empty sum": g.VarTimeMultiMul(a, nil, nil).Equal(p),
				"encode":    must(curve.ParsePointOrIdentity(g, g.EncodePoints([]P{q, p})[1])).Equal(p) && len(p.Bytes()) == g.PointSize(),
			} {
				if !obeyed {
					t.Errorf("%s fails for scalars %d and %d", law, i, j)
				}
			}
		}
	}
}

func testEncodings[P curve.Point[P, S], S curve.Scalar[S]](t *testing.T, g curve.Group[P, S]) {
	var identity P
	good := g.Generator().Bytes()
	tooLarge, otherPrefix := bytes.Repeat([]byte{0xff}, len(good)), bytes.Clone(good)
	invalid := [][]byte{tooLarge}
	if len(good) == 33 {
		tooLarge[0], otherPrefix[0] = 2, 4
		invalid = append(invalid, otherPrefix)
	}
	for want, inputs := range map[error][][]byte{
		curve.ErrLength:   {nil, {0}, good[1:], append(bytes.Clone(good), 0)},
		curve.ErrIdentity: {identity.Bytes()},
		curve.ErrPoint:    invalid,
	} {
		for _, b := range inputs {
			_, single := g.ParsePoint(b)
			if _, batch := g.ParsePoints([][]byte{good, b, good}); !errors.Is(single, want) || !errors.Is(batch, want) {
				t.Errorf("%x: got %v and %v, want %v", b, single, batch, want)
			}
		}
	}
	offCurve := 0
	for low := range 64 {
		b := bytes.Clone(good)
		b[5] ^= byte(low)
		if errors.Is(checkParsers(t, g, b), curve.ErrPoint) {
			offCurve++
		}
	}
	if offCurve < 16 {
		t.Errorf("only %d of 64 neighbours of the generator are off the curve", offCurve)
	}
}

// checkParsers fails if something is accepted that has another encoding.
func checkParsers[P curve.Point[P, S], S curve.Scalar[S]](t *testing.T, g curve.Group[P, S], b []byte) error {
	if k, err := g.ParseScalar(b); err == nil && !bytes.Equal(k.Bytes(), b) {
		t.Errorf("%s: scalar %x has two encodings", g.Name(), b)
	}
	p, err := g.ParsePoint(b)
	if err == nil && (!bytes.Equal(p.Bytes(), b) || p.IsIdentity() || !p.Mul(g.NewScalar(1).Neg()).Equal(p.Neg())) {
		t.Errorf("%s: accepted %x", g.Name(), b)
	}
	return err
}

func FuzzParsers(f *testing.F) {
	for _, seed := range [][]byte{
		k256.Group{}.Generator().Bytes(), p256.Group{}.Generator().Bytes(), ed25519.Group{}.Generator().Bytes(),
		ristretto255.Group{}.Generator().Bytes(), ed448.Group{}.Generator().Bytes(),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		_, _ = checkParsers(t, k256.Group{}, b), checkParsers(t, p256.Group{}, b)
		_, _ = checkParsers(t, ed25519.Group{}, b), checkParsers(t, ristretto255.Group{}, b)
		_ = checkParsers(t, ed448.Group{}, b)
	})
}
