//go:build unix

package freeze

import (
	"os"
	"path/filepath"
	"syscall"
)

func inheritOwner(path string) error {
	parent, err := os.Stat(filepath.Dir(path))
	if err != nil || os.Geteuid() != 0 {
		return err
	}
	owner := parent.Sys().(*syscall.Stat_t)
	return os.Lchown(path, int(owner.Uid), int(owner.Gid))
}
