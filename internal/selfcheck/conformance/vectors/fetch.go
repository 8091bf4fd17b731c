package vectors

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/tutti/tutti/internal/base/atomicfile"
)

const (
	maxFileSize  = 1 << 20
	fetchTimeout = 2 * time.Minute
)

// Reasons for which a downloaded file is refused.
var (
	ErrChecksum = errors.New("its SHA-256 sum is not the pinned one")
	ErrTooLarge = errors.New("it is larger than 1 MiB")
)

// Fetch downloads the files of both manifests into dir, normally [CacheDir], and
// returns the names of those it wrote. baseURL is [Upstream] or a mirror with
// the same layout. Extracted files, and files that dir already has with the
// right sum, are not requested.
//
// Nothing is written until every download has matched its sum, and each file
// appears whole or not at all. Fetch gives up after two minutes, or when ctx ends.
func Fetch(ctx context.Context, baseURL, dir string) (written []string, err error) {
	return fetch(ctx, append(Manifest(), WalletManifest()...), baseURL, dir)
}

func fetch(ctx context.Context, files []File, baseURL, dir string) (written []string, err error) {
	base, err := url.Parse(baseURL)
	if err != nil || base.Host == "" || base.Scheme != "https" && base.Scheme != "http" {
		return nil, fmt.Errorf("%q is not an http or https address", baseURL)
	}
	if dir == "" {
		return nil, errors.New("no folder given for the test vectors")
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()

	downloads := map[File][]byte{}
	for _, file := range files {
		if file.Extracted || file.intactIn(dir) {
			continue
		}
		address := base.JoinPath(file.Source)
		if downloads[file], err = file.download(ctx, address.String()); err != nil {
			return nil, fmt.Errorf("downloading %s from %s: %w", file.Name, address.Redacted(), err)
		}
	}
	for _, file := range files {
		if data, ok := downloads[file]; ok {
			if err := install(file.pathIn(dir), data); err != nil {
				return written, fmt.Errorf("saving %s: %w", file.Name, err)
			}
			written = append(written, file.Name)
		}
	}
	return written, nil
}

func (f File) intactIn(dir string) bool {
	stored, err := os.Open(f.pathIn(dir))
	if err != nil {
		return false
	}
	_, err = f.readChecked(stored)
	return errors.Join(err, stored.Close()) == nil
}

func (f File) download(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return f.readChecked(response.Body)
}

func (f File) readChecked(source io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(source, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileSize {
		return nil, ErrTooLarge
	}
	if sum := sha256.Sum256(data); hex.EncodeToString(sum[:]) != f.SHA256 {
		return nil, ErrChecksum
	}
	return data, nil
}

// install allows for another process that is fetching the same file.
func install(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return atomicfile.WriteShared(path, data, 0o644)
}
