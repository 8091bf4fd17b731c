package passcost

import "testing"

func TestCostIsFullUnlessLowered(t *testing.T) {
	if passes, memory, lanes := Argon2(); passes != 3 || memory != 65536 || lanes != 4 || Scrypt() != 18 {
		t.Fatal(passes, memory, lanes, Scrypt())
	}
	Lower()
	t.Cleanup(func() { lowered = "" })
	if _, memory, _ := Argon2(); memory != 8 || Scrypt() != 1 {
		t.Fatal(memory, Scrypt())
	}
}
