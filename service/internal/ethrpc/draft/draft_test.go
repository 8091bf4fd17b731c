package draft

import (
	"bytes"
	"math/big"
	"testing"
)

func TestGasGetsAMarginThatFits(t *testing.T) {
	for _, c := range []struct{ estimate, blockLimit, want int64 }{
		{21_000, 30e6, 21_000}, {50_000, 30e6, 60_000}, {50_000, 0, 60_000}, {50_000, 55_000, 50_000}, {16e6, 30e6, 16e6},
	} {
		if got, err := gasFor(big.NewInt(c.estimate), big.NewInt(c.blockLimit)); got.Int().Int64() != c.want {
			t.Errorf("%+v: %s, %v", c, got.Int(), err)
		}
	}
}

func TestTheFingerprintCoversWhatAPaymentDoes(t *testing.T) {
	of := func(fields string) [32]byte {
		tx, err := Parse([]byte(`{"from":"0xaa",` + fields + "}"))
		if err != nil {
			t.Fatal(err)
		}
		return tx.Fingerprint()
	}
	first := of(`"to":"0xBB","value":"0x10","data":"0xAB"`)
	if first != of(`"to":"0xbb","value":16,"input":"0xab","nonce":1,"gas":2,"gasPrice":3,"type":0,"authorizationList":[]`) || of(`"to":"0xbb"`) != of(`"to":"0xbb","value":0,"data":"0x"`) {
		t.Error("another spelling is another payment")
	}
	for _, other := range []string{
		`"to":"0xbc","value":16,"data":"0xab"`, `"to":"0xbb","value":17,"data":"0xab"`, `"to":"0xbb","value":16,"data":"0xac"`,
		`"to":"0xbb","value":16,"data":"0xab","authorizationList":[{"address":"0xcc"}]`,
	} {
		if of(other) == first {
			t.Error(other)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"from":"0xaa","to":null,"value":"12","gasLimit":"0x5208","input":"0x","accessList":[],"maxFeePerGas":3}`))
	f.Add([]byte(`{"from":"a","authorizationList":[{"address":"0x00000000000000000000000000000000000000de","chainId":0,"nonce":1,"v":27,"r":1,"s":1},{"address":"0x0000000000000000000000000000000000000000"}]}`))
	f.Fuzz(func(t *testing.T, object []byte) {
		tx, err := Parse(object)
		if err != nil {
			return
		}
		again, err := Parse(tx.JSON())
		if err != nil || !bytes.Equal(again.JSON(), tx.JSON()) || again.Fingerprint() != tx.Fingerprint() || again.Span() != tx.Span() {
			t.Fatalf("%s changes when it is read again: %v", tx.JSON(), err)
		}
		tx.Sample().estimation()
		_, _ = tx.Authorize(func(terms []byte) (string, error) { return string(terms), nil })
	})
}
