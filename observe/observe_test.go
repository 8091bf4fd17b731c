package observe

import "testing"

func TestObserverGetsItsOwnCopy(t *testing.T) {
	value := []byte{1}
	Observer(func(v Value) { v.Bytes[0] = 2 }).Public("x", Group, value)
	if value[0] != 1 {
		t.Fatal("the observer changed the protocol's value")
	}
}

func TestNilObserverAllocatesNothing(t *testing.T) {
	var none Observer
	allocations := testing.AllocsPerRun(10, func() {
		var value [32]byte
		none.Public("x", 0, value[:])
		none.Secret("x", 0, value[:])
	})
	if allocations != 0 {
		t.Fatalf("%v allocations", allocations)
	}
}
