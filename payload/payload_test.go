package payload_test

import (
	"fmt"
	"math/big"

	"github.com/tutti/tutti/payload"
)

func ExampleDecimal() {
	for _, sats := range []int64{0, 12000, 100_000_000, 2_100_000_000_000_001, -5} {
		fmt.Println(payload.Decimal(big.NewInt(sats), 8))
	}
	fmt.Println(payload.Decimal(big.NewInt(100), 0))
	// Output:
	// 0
	// 0.00012
	// 1
	// 21000000.00000001
	// -0.00000005
	// 100
}
