// Package adapt contains what the implementations of curve.Group have in common.
package adapt

// ParseEach parses one by one, for groups that have no faster way.
func ParseEach[P any](encodings [][]byte, parse func([]byte) (P, error)) ([]P, error) {
	points := make([]P, len(encodings))
	for i, b := range encodings {
		var err error
		if points[i], err = parse(b); err != nil {
			return nil, err
		}
	}
	return points, nil
}

// EncodeEach encodes one by one, for groups that have no faster way.
func EncodeEach[P interface{ Bytes() []byte }](points []P) [][]byte {
	encodings := make([][]byte, len(points))
	for i, p := range points {
		encodings[i] = p.Bytes()
	}
	return encodings
}

// CheckTerms panics unless a sum has as many scalars as points.
func CheckTerms(scalars, points int) {
	if scalars != points {
		panic("curve: a sum needs as many scalars as points")
	}
}

// CheckWide panics if an integer to be reduced is longer than its limit.
func CheckWide(b []byte, limit int) {
	if len(b) > limit {
		panic("curve: too many bytes to reduce")
	}
}
