//go:build unix

package freeze

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestWhatRootLeavesIsOfUseToTheSigner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("needs root")
	}
	defer syscall.Umask(syscall.Umask(0o077))
	withHost(t, func(h *host) {
		const user = 12345
		h.state = DefaultState(h.home)
		h.releasedState()
		h.must(filepath.WalkDir(h.home, func(path string, _ fs.DirEntry, _ error) error { return os.Chown(path, user, user) }))
		h.freeze("cold", 0, nil)
		h.must(filepath.Walk(h.home, func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Sys().(*syscall.Stat_t).Uid != user && (info.IsDir() || info.Mode()&0o004 == 0) {
				h.Errorf("the signer cannot use %s", path)
			}
			return err
		}))
	})
}
