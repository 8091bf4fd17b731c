package secnonce

import "testing"

func TestExportReturnsTheImportedBytesOnce(t *testing.T) {
	var secnonce [Size]byte
	for i := range secnonce {
		secnonce[i] = byte(i + 1)
	}
	handle := Import(secnonce)
	duplicate := *handle
	stored := handle.cell.Load()
	if got, ok := Export(handle); !ok || got != secnonce {
		t.Fatalf("Export = %x, %v", got, ok)
	}
	if stored.Scalars != [2][32]byte{} {
		t.Error("the scalars are still in memory")
	}
	for name, h := range map[string]*Handle{"spent": handle, "copy": &duplicate, "zero": {}, "nil": nil} {
		if got, ok := Export(h); ok || got != [Size]byte{} {
			t.Errorf("%s handle: Export = %x, %v", name, got, ok)
		}
	}
}
