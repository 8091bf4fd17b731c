//go:build unix

package relay

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestPipeDoesNotHangAReader(t *testing.T) {
	t.Parallel()
	_, inbox, dir := setup(t)
	must(t, syscall.Mkfifo(filepath.Join(dir, fileName(nil)), 0o600))
	wantDrain(t, inbox)
}

func TestLinkDoesNotRedirectAWriter(t *testing.T) {
	t.Parallel()
	r, _, _ := setup(t)
	outside := t.TempDir()
	must(t, os.Symlink(outside, r.(folder).topicDir(Topic{1})))
	err := r.Publish(t.Context(), Topic{1}, []byte("envelope"))
	if entries, _ := os.ReadDir(outside); err == nil || len(entries) > 0 {
		t.Fatalf("wrote through a link: %v", err)
	}
}
