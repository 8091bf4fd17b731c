package erc7730

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/payload/ethereum/erc7730/internal/data"
	"github.com/tutti/tutti/payload/ethereum/erc7730/internal/descriptor"
)

var zero = new(big.Int)

// A cell formats one value. It keeps the first error, after which its readers return zeros and its result is dropped.
type cell struct {
	*renderer
	spec  *descriptor.Field
	place data.Place
	err   error
}

func (c *cell) format(v data.Value) (Field, error) {
	var f Field
	switch format := c.spec.Format; {
	case c.spec.Encrypted != "":
		f = Field{Value: c.spec.Encrypted, Note: "encrypted as " + c.raw(v).quoted()}
	case format == "addressName":
		f = c.addressName(v)
	case format == "interoperableAddressName":
		f = c.interoperableName(c.bytes(v))
	case format == "tokenTicker":
		f = c.tokenTicker(c.address(v))
	case format == "nftName":
		f = c.nftName(c.number(v))
	case format == "amount":
		f = c.coinAmount(c.number(v), c.chain())
	case format == "tokenAmount":
		f = c.tokenAmount(c.number(v))
	case format == "unit":
		f = c.unit(c.number(v))
	case format == "date":
		f = c.date(c.number(v))
	case format == "duration":
		f = duration(c.number(v))
	case format == "chainId":
		f = chainName(c.number(v))
	case format == "enum":
		f = c.enum(v)
	case format == "calldata":
		f = c.innerCall(c.bytes(v))
	default:
		f = c.raw(v)
	}
	return f, c.err
}

func (c *cell) raw(v data.Value) Field {
	switch text := v.Text(); {
	case c.isUnknownSender(v):
		return Field{Value: senderName}
	case !v.IsKnown():
		c.fail(data.ErrUnknown)
		return Field{}
	case v.IsRequestText() && !isPrintable(text):
		return Field{Value: strconv.Quote(text)}
	default:
		return Field{Value: text, IsRequestText: v.IsRequestText()}
	}
}

func isPrintable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
}

func (c *cell) enum(v data.Value) Field {
	if name, found := c.spec.Enum.Find(v); found {
		return Field{Value: name}
	}
	f := c.raw(v)
	f.Note = "the descriptor has no name for this value"
	return f
}

func (c *cell) fail(err error) { c.err = cmp.Or(c.err, err) }

func (c *cell) has(param string) bool { return len(c.spec.Params[param]) > 0 }

func (c *cell) params(name string) (values []data.Value) {
	c.fail(c.spend(len(c.spec.Params[name])))
	for _, operand := range c.spec.Params[name] {
		v, err := operand.In(&c.call, c.place)
		c.fail(err)
		values = append(values, v)
	}
	return values
}

// param is unknown if the descriptor does not give it.
func (c *cell) param(name string) data.Value {
	if !c.has(name) {
		return data.Value{}
	}
	return c.params(name)[0]
}

// words returns a parameter that is shown, quoted if a path took it from the request.
func (c *cell) words(name, fallback string) string {
	if !c.has(name) {
		return fallback
	}
	return c.raw(c.param(name)).quoted()
}

func (c *cell) lists(param string, address eth.Address) bool {
	for _, v := range c.params(param) {
		if c.address(v) == address {
			return true
		}
	}
	return false
}

// chain is the id of the one that the field is about, or empty.
func (c *cell) chain() string {
	switch {
	case c.has("chainId"):
		return c.number(c.param("chainId")).String()
	case c.call.ChainID.IsKnown():
		return c.call.ChainID.Text()
	}
	return ""
}

func (c *cell) number(v data.Value) *big.Int {
	n, err := v.Number()
	c.fail(err)
	return cmp.Or(n, zero)
}

func (c *cell) address(v data.Value) eth.Address {
	address, err := v.Address()
	c.fail(err)
	return address
}

func (c *cell) bytes(v data.Value) []byte {
	raw, err := v.Bytes()
	c.fail(err)
	return raw
}
