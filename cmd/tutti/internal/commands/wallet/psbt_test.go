package wallet

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func FuzzCoinsAndPayments(f *testing.F) {
	f.Add(strings.Repeat("0123456789ABCDEF", 4) + ":010:0.5btc:1/7")
	f.Add("bc1qaddress=1500 sat")
	f.Fuzz(func(t *testing.T, typed string) {
		if coin, err := parseCoin(typed); err == nil {
			if again, err := parseCoin(fmt.Sprintf("%s:%d:%dsat:%d/%d", coin.TxID, coin.Output, coin.Amount, coin.Branch, coin.Index)); err != nil || !reflect.DeepEqual(again, coin) {
				t.Errorf("%+v is read back as %+v, %v", coin, again, err)
			}
		}
		if payment, err := parsePayment(typed); err == nil && payment.Amount < 0 && !strings.Contains(strings.ToUpper(typed), "REST") {
			t.Errorf("%q pays %d", typed, payment.Amount)
		}
	})
}
