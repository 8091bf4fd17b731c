package vault

import (
	"errors"
	"os"
	"testing"
)

// FuzzRecord patches a genuine file, since each vault has keys of its own.
func FuzzRecord(f *testing.F) {
	v := filled(f)
	path := v.path(Keys, v.fileName(Keys, "treasury"))
	genuine, err := os.ReadFile(path)
	must(f, err)
	f.Add(uint8(0), []byte{}, uint8(0))
	f.Add(uint8(3), []byte{0}, uint8(255))
	f.Fuzz(func(t *testing.T, at uint8, patch []byte, drop uint8) {
		start := min(int(at), len(genuine))
		data := string(genuine[:start]) + string(patch) + string(genuine[min(start+int(drop), len(genuine)):])
		must(t, os.WriteFile(path, []byte(data), 0o600))
		var record string
		err := v.Get(Keys, "treasury", &record)
		if intact := data == string(genuine); intact != (record == "a secret share") || intact == errors.Is(err, ErrDamaged) {
			t.Fatalf("%q, %v", record, err)
		}
	})
}
