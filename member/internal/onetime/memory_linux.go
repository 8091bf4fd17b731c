package onetime

import "golang.org/x/sys/unix"

func isMemoryBacked(dir string) bool {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return false
	}
	kind := uint32(stat.Type) // its width and sign depend on the processor
	return kind == unix.TMPFS_MAGIC || kind == unix.RAMFS_MAGIC
}
