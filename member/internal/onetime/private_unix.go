//go:build unix

package onetime

import (
	"fmt"
	"os"
	"syscall"
)

// keepPrivate refuses a folder that another user could have planted.
func keepPrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || !info.IsDir() || int(stat.Uid) != os.Geteuid() || info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("%s is not a private folder of this user; remove it, or set XDG_RUNTIME_DIR", dir)
	}
	return nil
}
