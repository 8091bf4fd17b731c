package cache

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestPruneKeepsWhatMayStillBeNeeded(t *testing.T) {
	dir := t.TempDir()
	cases := map[string]struct {
		source string // empty: no program has a record of this lab
		age    time.Duration
		kept   bool
	}{
		"in-use":      {dir, recordLife / 2, true},
		"rebuildable": {dir, 2 * recordLife, false},
		"source-gone": {filepath.Join(dir, "gone"), 2 * recordLife, true},
		"just-edited": {"", 0, true},
		"superseded":  {"", 2 * spareLife, false},
	}
	for key, c := range cases {
		s, then := store{dir: dir, program: key}, time.Now().Add(-c.age)
		err := errors.Join(s.put(key, []byte("lab")), os.Chtimes(filepath.Join(dir, key+labSuffix), then, then))
		if c.source != "" {
			err = errors.Join(err, s.remember(record{c.source, key}), os.Chtimes(filepath.Join(dir, key+recordSuffix), then, then))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	s := store{dir: dir}
	s.prune()
	for key, c := range cases {
		if kept := s.read(key+labSuffix) != nil; kept != c.kept {
			t.Errorf("%s: kept: %t", key, kept)
		}
	}
}
