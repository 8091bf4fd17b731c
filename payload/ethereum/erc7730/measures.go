package erc7730

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/payload"
)

// siPrefixes go up by a factor of 1000, and unprefixed is the place of none.
var siPrefixes = []string{"a", "f", "p", "n", "µ", "m", "", "k", "M", "G", "T", "P", "E"}

const unprefixed = 6

func (c *cell) unit(amount *big.Int) Field {
	decimals := zero
	if c.has("decimals") {
		decimals = c.number(c.param("decimals"))
	}
	if !decimals.IsUint64() || decimals.Uint64() > math.MaxUint8 {
		c.fail(errors.New("decimals must be from 0 to 255"))
		return Field{}
	}
	places, prefix := int(decimals.Uint64()), unprefixed
	if c.words("prefix", "false") == "true" && amount.Sign() != 0 {
		exponent := len(strings.TrimPrefix(amount.String(), "-")) - 1 - places
		prefix = min(max(exponent+3*unprefixed, 0)/3, len(siPrefixes)-1)
		places += 3 * (prefix - unprefixed)
	}
	if places < 0 {
		amount, places = new(big.Int).Mul(amount, big.NewInt(int64(math.Pow10(-places)))), 0
	}
	return Field{Value: payload.Decimal(amount, places) + siPrefixes[prefix] + c.words("base", "")}
}

var lastSecond = big.NewInt(time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC).Unix())

func (c *cell) date(n *big.Int) Field {
	switch encoding := c.words("encoding", ""); {
	case encoding == "blockheight":
		// Only the network knows a block's time.
		return Field{Value: "block " + n.String()}
	case encoding != "timestamp":
		c.fail(errors.New("the encoding of a date must be timestamp or blockheight"))
		return Field{}
	case n.Sign() < 0:
		return Field{Value: n.String(), Note: "seconds, so before 1970"}
	case n.Cmp(lastSecond) > 0:
		return Field{Value: n.String(), Note: "seconds, so after the year 9999"}
	}
	return Field{Value: time.Unix(n.Int64(), 0).UTC().Format("2006-01-02 15:04:05Z")}
}

func chainName(id *big.Int) Field {
	if chain, known := eth.ChainOf(id.String()); known {
		return Field{Value: chain.Name, Note: "chain " + id.String()}
	}
	return Field{Value: id.String(), Note: "the id of a chain"}
}

func duration(seconds *big.Int) Field {
	hours, rest := new(big.Int).QuoRem(new(big.Int).Abs(seconds), big.NewInt(3600), new(big.Int))
	text := fmt.Sprintf("%02d:%02d:%02d", hours, rest.Int64()/60, rest.Int64()%60)
	if seconds.Sign() < 0 {
		text = "-" + text
	}
	return Field{Value: text}
}
