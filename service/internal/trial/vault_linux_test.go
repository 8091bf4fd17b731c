package trial

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tutti/tutti/internal/base/sweep"
)

// The other records are links to junk. Each would take a read call, and the kernel counts those.
func TestALargeVaultIsNotReadWhole(t *testing.T) {
	sweep.Slow(t)
	const keys, linksPerFile = 100_000, 10_000
	s := newSite(t, "frost")
	folder := filepath.Join(s.Dir, signerNames[0], "keys")
	genuine, err := os.ReadDir(folder)
	s.Check(err)
	path := func(i int) string { return filepath.Join(folder, fmt.Sprintf("%0*x", len(genuine[0].Name()), i)) }
	for i := range keys - 1 {
		if i%linksPerFile == 0 {
			s.Check(os.WriteFile(path(i), []byte("no record"), 0o600))
		} else {
			s.Check(os.Link(path(i-i%linksPerFile), path(i)))
		}
	}
	s.start(layout{relays: 1, limit: 1})
	client := s.client(0)
	if client.Nodes = client.Nodes[:1]; !s.verifies("frost", 0, s.ask(client, "frost", 0)) {
		t.Fatal("there is no valid signature")
	}
	reads := s.signers[0].field("io", "syscr:", 0)
	if t.Logf("%d read calls, sockets included", reads); reads > keys/20 {
		t.Error("that is too many")
	}
}
