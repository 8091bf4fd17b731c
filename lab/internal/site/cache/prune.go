package cache

import (
	"os"
	"path/filepath"
	"time"
)

const (
	recordLife = 14 * 24 * time.Hour
	// spareLife lets an edit be undone without a rebuild.
	spareLife = time.Hour
)

// prune bounds the cache of someone who edits the lab. It keeps the lab of any
// program that ran lately, or whose source is gone and cannot yield it again.
func (s store) prune() {
	entries, _ := os.ReadDir(s.dir)
	needed := map[string]bool{}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != recordSuffix {
			continue
		}
		r := s.readRecord(entry.Name())
		if _, err := os.Stat(r.Source); err != nil || !olderThan(entry, recordLife) {
			needed[entry.Name()], needed[r.Key+labSuffix] = true, true
		}
	}
	for _, entry := range entries {
		if name := entry.Name(); name != "lock" && !needed[name] && olderThan(entry, spareLife) {
			_ = os.Remove(filepath.Join(s.dir, name))
		}
	}
}

func olderThan(entry os.DirEntry, age time.Duration) bool {
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) > age
}
