//go:build unix

package onetime

import (
	"fmt"
	"os"
	"syscall"
)

// CheckPrivate refuses a folder that another user could have planted, since
// whoever controls it can put a consumed key back.
func (g *Guard) CheckPrivate() error {
	info, err := os.Lstat(g.dir)
	if err != nil {
		return err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || !info.IsDir() || int(stat.Uid) != os.Geteuid() || info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("%s is not a private folder of this user; remove it, or set XDG_RUNTIME_DIR", g.dir)
	}
	return nil
}
