package main

import (
	"errors"
	"os"
	"path/filepath"
)

// checkNewFile finds a mistaken path before the group has done any work.
func checkNewFile(flag, path string) error {
	if path == "" {
		return nil
	}
	if _, err := os.Lstat(path); err == nil {
		return fail(classUsage, "%s: %s exists, and is never overwritten", flag, path).withHint("name another file")
	}
	_, err := os.Stat(filepath.Dir(path))
	return fileFailure(flag, err)
}

// writeNewFile does nothing if the flag was not given.
func writeNewFile(flag, path string, content []byte) error {
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_, err = file.Write(content)
		err = errors.Join(err, file.Sync(), file.Close())
	}
	return fileFailure(flag, err)
}
