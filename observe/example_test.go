package observe_test

import (
	"fmt"

	"github.com/tutti/tutti/observe"
)

func ExampleObserver() {
	var watch observe.Observer = func(v observe.Value) {
		fmt.Printf("%s of signer %d: %x\n", v.Name, v.Signer, v.Bytes)
	}
	watch.Public("coefficient", 1, []byte{0x01})
	// Output: coefficient of signer 1: 01
}
