package foreign

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/tutti/tutti/curve"
)

// maxDigits leaves room for positions that are whole public keys or names.
const maxDigits = 1024

var errRounded = errors.New("was rounded by a JSON tool, which keeps only some 17 digits: use the file as tss-lib wrote it")

// A decimal is a JSON value that should be a large integer. It may be secret, so
// it never becomes a string or a big.Int.
type decimal []byte

// UnmarshalJSON takes a number with or without quotes.
func (d *decimal) UnmarshalJSON(text []byte) error {
	if string(text) != "null" {
		*d = bytes.Clone(bytes.Trim(text, `"`))
	}
	return nil
}

func (d decimal) check(name string) (err error) {
	switch {
	case len(d) == 0:
		err = errors.New("is missing")
	case len(d) > maxDigits:
		err = fmt.Errorf("has more than %d digits", maxDigits)
	case d[0] < '0' || d[0] > '9' || len(bytes.Trim(d, "0123456789.eE+")) > 0:
		err = errors.New("is not a decimal integer from 0 up")
	case bytes.ContainsAny(d, ".eE+"):
		err = errRounded
	default:
		return nil
	}
	return fmt.Errorf("%s %w", name, err)
}

// checkRandom is check for a number whose digits are random. It also catches the
// tools that round a number and then write it out with zeros.
func (d decimal) checkRandom(name string) error {
	if err := d.check(name); err != nil {
		return err
	}
	if bytes.HasSuffix(d, bytes.Repeat([]byte("0"), 40)) {
		return fmt.Errorf("%s %w", name, errRounded)
	}
	return nil
}

func (d decimal) compare(other decimal) int {
	a, b := bytes.TrimLeft(d, "0"), bytes.TrimLeft(other, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), bytes.Compare(a, b))
}

// bigEndian converts a checked decimal, and reports whether it fits.
func (d decimal) bigEndian() (value [32]byte, fits bool) {
	for _, digit := range d {
		carry := int(digit - '0')
		for i := len(value) - 1; i >= 0; i-- {
			carry += 10 * int(value[i])
			value[i], carry = byte(carry), carry>>8
		}
		if carry != 0 {
			return value, false
		}
	}
	return value, true
}

// reduce converts a checked decimal modulo the group's order.
func reduce[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], d decimal) (value S) {
	ten := g.NewScalar(10)
	for _, digit := range d {
		value = value.Mul(ten).Add(g.NewScalar(uint64(digit - '0')))
	}
	return value
}
