// Package toycurve is y² = x³ + 7 modulo 127: secp256k1's equation over a field
// so small that every point fits on a screen. It is no use for security.
package toycurve

import "github.com/tutti/tutti/lab/internal/smallnum"

const (
	// Prime is the size of the field.
	Prime = 127
	// Order is the number of points, infinity included. That it equals Prime is
	// a coincidence of this curve.
	Order = 127
)

// A Point is an x and a y. A nil *Point is infinity.
type Point [2]int

// Generator returns the point with the least x, and then the least y.
func Generator() *Point { return &Point{1, 32} }

// Points lists all points but infinity, by x and then y.
func Points() (points []Point) {
	for x := range Prime {
		square := reduce(x*x*x + 7)
		for y := range Prime {
			if y*y%Prime == square {
				points = append(points, Point{x, y})
			}
		}
	}
	return points
}

// Equal reports whether p and q are the same point.
func Equal(p, q *Point) bool { return p == q || p != nil && q != nil && *p == *q }

// Add returns p + q: the mirror image of the third point on the line through them.
func Add(p, q *Point) *Point {
	switch {
	case p == nil:
		return q
	case q == nil:
		return p
	case p[0] == q[0] && reduce(p[1]+q[1]) == 0:
		return nil
	}
	rise, run := q[1]-p[1], q[0]-p[0]
	if run == 0 { // the tangent
		rise, run = 3*p[0]*p[0], 2*p[1]
	}
	slope := reduce(rise * smallnum.Modulus(Prime).Inverse(run))
	x := reduce(slope*slope - p[0] - q[0])
	return &Point{x, reduce(slope*(p[0]-x) - p[1])}
}

// Times returns k·p, for a k that is not negative.
func Times(k int, p *Point) (product *Point) {
	for ; k > 0; k, p = k/2, Add(p, p) {
		if k%2 == 1 {
			product = Add(product, p)
		}
	}
	return product
}

func reduce(a int) int { return (a%Prime + Prime) % Prime }
