package jsonrpc

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"

	strictjson "github.com/go-json-experiment/json"
)

var quantityForm = regexp.MustCompile(`^(?:[0-9]{1,80}|0[xX][0-9a-fA-F]{1,80})$`)

// A Quantity is a whole number below 2^256. It is read from hex, decimal or ethers 5's BigNumber, and written in hex.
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
	if number := numberIn(text); quantityForm.MatchString(number) {
		base := 10
		digits, isHex := strings.CutPrefix(strings.ToLower(number), "0x")
		if isHex {
			base = 16
		}
		if n, _ := q.Int().SetString(digits, base); n.BitLen() <= 256 {
			return nil
		}
	}
	return Errorf(CodeParams, "it must be a whole number below 2^256, such as \"0x1f\"")
}

// numberIn unwraps a string or a BigNumber.
func numberIn(value []byte) string {
	var text string
	var object map[string]string
	switch {
	case strictjson.Unmarshal(value, &text) == nil:
		return strings.TrimSpace(text)
	case strictjson.Unmarshal(value, &object) == nil && len(object) == 2 && object["type"] == "BigNumber" && strings.HasPrefix(object["hex"], "0x"):
		return object["hex"]
	}
	return string(value)
}
