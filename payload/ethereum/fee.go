package ethereum

import (
	"math/big"
	"slices"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum/internal/report"
)

// highFee is one whole coin, in wei.
var highFee = big.NewInt(1e18)

// UsualSize is the bytes that a signed payment or simple call stays within, with room to spare.
const UsualSize = 1024

// gasOnlyChains charge nothing but gas. Arbitrum is a rollup, but takes the cost of its data
// out of the gas limit. The OP Stack and Scroll take it from the balance, beside the gas.
var gasOnlyChains = []string{
	"eip155:1", "eip155:11155111", "eip155:17000", "eip155:560048", // Ethereum, Sepolia, Holesky and Hoodi
	"eip155:42161", "eip155:42170", "eip155:421614", // Arbitrum One, Nova and Sepolia
	"eip155:1337", "eip155:31337", // local development chains
}

// ChargesOnlyGas reports whether a chain, named as in a [payload.Summary], is known to charge
// no more than the gas limit times the price. Any other may be a rollup that adds a data fee.
func ChargesOnlyGas(chain string) bool { return slices.Contains(gasOnlyChains, chain) }

func (t *transaction) describeFee(s *report.Report) {
	s.Fee = new(big.Int).Mul(t.gas, t.price)
	if ChargesOnlyGas(s.Chain) {
		s.Line("fee", "at most %s", s.Coins(s.Fee))
	} else {
		s.DataFeeBytes = t.maxSignedSize()
		s.Line("fee", "up to %s for gas; if the chain is a rollup, also its fee for %d bytes of data, which nothing here bounds", s.Coins(s.Fee), s.DataFeeBytes)
	}
	if t.kind.hasTip() {
		s.Line("gas", "up to %s at up to %s gwei, of which the tip is up to %s", t.gas, payload.Decimal(t.price, 9), payload.Decimal(t.tip, 9))
	} else {
		s.Line("gas", "up to %s at %s gwei", t.gas, payload.Decimal(t.price, 9))
	}
	if s.Fee.Cmp(highFee) > 0 {
		s.Require(AllowHighFee, "the fee can reach %s, which is more than one whole coin", s.Coins(s.Fee))
	}
	if s.DataFeeBytes > UsualSize {
		s.Warn("the transaction is large, at %d bytes: a rollup's fee for that data can be many times the fee for gas", s.DataFeeBytes)
	}
}

func (t *transaction) maxSignedSize() int {
	return len(t.signed(payload.Signature{Bytes: slices.Repeat([]byte{0xff}, 64), RecoveryID: 1}))
}
