package ethereum

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/payload"
)

func TestNoFeeIsCalledTheMostWhereADataFeeMayBeAdded(t *testing.T) {
	t.Parallel()
	padding := []object{{"address": token, "storageKeys": slices.Repeat([]string{"0x" + strings.Repeat("ab", 32)}, 3800)}}
	for name, c := range map[string]struct {
		data           string
		bounded, large bool
	}{
		"Ethereum":         {transfer(nil), true, false},
		"Ethereum, padded": {transfer(object{"accessList": padding}), true, false},
		"Arbitrum":         {transfer(object{"chainId": 42161}), true, false},
		"OP":               {transfer(object{"chainId": 10}), false, false},
		"OP, padded":       {transfer(object{"chainId": 10, "accessList": padding}), false, true},
		"an unknown chain": {legacyTransfer(object{"chainId": 987654321}), false, false},
		"any chain":        {legacyTransfer(object{"chainId": absent{}}), false, false},
	} {
		p := mustDecode(t, c.data)
		s := p.Describe()
		if strings.Contains(fmt.Sprint(s.Lines), "at most") != c.bounded || strings.Contains(fmt.Sprint(s.Warnings), "is large") != c.large {
			t.Errorf("%s: %v, %v", name, s.Lines, s.Warnings)
		}
		signed, err := p.Finish([]payload.Signature{signatureFor(p)})
		if err != nil {
			t.Fatal(err)
		}
		// Only a leading zero of r or s makes it shorter.
		if size := len(signed.Text)/2 - 1; c.bounded && s.DataFeeBytes != 0 || !c.bounded && (s.DataFeeBytes < size || s.DataFeeBytes > size+2) {
			t.Errorf("%s: %d bytes are stated, and %d signed", name, s.DataFeeBytes, size)
		}
	}
}
