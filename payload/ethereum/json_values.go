package ethereum

import (
	"math/big"
	"regexp"
	"strings"

	"github.com/tutti/tutti/internal/eth"
)

// wholeNumber bounds the digits, since converting decimals takes quadratic time.
var wholeNumber = regexp.MustCompile(`^-?(?:[0-9]{1,80}|0[xX][0-9a-fA-F]{1,80})$`)

func (n *node) text() (string, error) {
	text, ok := n.token.(string)
	if !ok {
		return "", n.mustBe("a string")
	}
	return text, nil
}

// integer reads a JSON number, a decimal or hex string, or the BigNumber object of ethers 5.
func (n *node) integer() (*big.Int, error) {
	if n.field("type").token == "BigNumber" {
		if err := n.checkObject("type", "hex"); err != nil {
			return nil, err
		}
		n = n.field("hex")
		if text, _ := n.token.(string); !strings.Contains(text, "0x") {
			return nil, n.mustBe("0x and hex digits")
		}
	}
	var text string
	switch token := n.token.(type) {
	case number:
		text = string(token)
	case string:
		text = strings.TrimSpace(token)
	default:
		return nil, n.mustBe("a whole number")
	}
	if !wholeNumber.MatchString(text) {
		return nil, n.errorf("%.32q is no whole number of at most 80 decimal or 0x hex digits; write base units, without a point, exponent, separator or unit", text)
	}
	text, negative := strings.CutPrefix(text, "-")
	base := 10
	digits, isHex := cutHexPrefix(text)
	if isHex {
		base = 16
	}
	value, _ := new(big.Int).SetString(digits, base)
	if negative {
		value.Neg(value)
	}
	return value, nil
}

func (n *node) unsigned(bits int) (*big.Int, error) {
	value, err := n.integer()
	if err == nil && (value.Sign() < 0 || value.BitLen() > bits) {
		return nil, n.errorf("%s is not between 0 and 2^%d-1", value, bits)
	}
	return value, err
}

func (n *node) signed(bits int) (*big.Int, error) {
	value, err := n.integer()
	if err != nil {
		return nil, err
	}
	magnitude := value
	if value.Sign() < 0 {
		magnitude = new(big.Int).Not(value)
	}
	if magnitude.BitLen() >= bits {
		return nil, n.errorf("%s is not between -2^%d and 2^%[2]d-1", value, bits-1)
	}
	return value, nil
}

// bytes needs the 0x, since some wallets take a string without it as text.
func (n *node) bytes() ([]byte, error) {
	text, _ := n.token.(string)
	digits, prefixed := cutHexPrefix(strings.TrimSpace(text))
	if !prefixed {
		return nil, n.mustBe("a string of 0x and hex digits")
	}
	raw, err := decodeHex(digits)
	if err != nil {
		return nil, n.errorf("%w", err)
	}
	return raw, nil
}

func (n *node) fixedBytes(size int) ([]byte, error) {
	raw, err := n.bytes()
	if err == nil && len(raw) != size {
		return nil, n.errorf("it has %d bytes, and must have %d", len(raw), size)
	}
	return raw, err
}

func (n *node) address() (address, error) {
	text, ok := n.token.(string)
	if !ok {
		return address{}, n.mustBe("an address")
	}
	a, err := eth.ParseAddress(text)
	if err != nil {
		return a, n.errorf("%w", err)
	}
	return a, nil
}

func (n *node) optionalAddress() (*address, error) {
	if !n.isGiven() {
		return nil, nil
	}
	a, err := n.address()
	return &a, err
}
