package jsonrpc

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
)

var quantityForm = regexp.MustCompile(`^(?:[0-9]{1,78}|"[0-9]{1,78}"|"0x[0-9a-fA-F]{1,64}")$`)

// A Quantity is a whole number below 2^256. It is read from hex or decimal, and written in hex.
// Nothing changes one once it is made, so they may be shared.
type Quantity big.Int

// Number makes a Quantity.
func Number(n uint64) *Quantity { return (*Quantity)(new(big.Int).SetUint64(n)) }

// Int gives 0 for nil.
func (q *Quantity) Int() *big.Int {
	if q == nil {
		return new(big.Int)
	}
	return (*big.Int)(q)
}

// IsZero holds for nil too.
func (q *Quantity) IsZero() bool { return q.Int().Sign() == 0 }

// MarshalJSON writes hex without leading zeros.
func (q *Quantity) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, `"%#x"`, q.Int()), nil }

// UnmarshalJSON does not quote what it refuses, which may be the upstream's.
func (q *Quantity) UnmarshalJSON(text []byte) error {
	if quantityForm.Match(text) {
		base := 10
		digits, isHex := strings.CutPrefix(strings.Trim(string(text), `"`), "0x")
		if isHex {
			base = 16
		}
		if n, _ := q.Int().SetString(digits, base); n.BitLen() <= 256 {
			return nil
		}
	}
	return Errorf(CodeParams, "it must be a whole number below 2^256, such as \"0x1f\"")
}
