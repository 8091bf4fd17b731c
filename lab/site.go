package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/selfcheck/conformance/vectors"
	"github.com/tutti/tutti/lab/internal/site"
	"github.com/tutti/tutti/lab/internal/site/archive"
	"github.com/tutti/tutti/lab/internal/site/cache"
)

var (
	// ErrUnavailable means that the program has no lab inside and none in the
	// cache, and lacks the source or the Go toolchain to build one.
	ErrUnavailable = cache.ErrUnavailable
	// ErrOccupied means that an export would touch files that no export wrote.
	ErrOccupied = site.ErrOccupied
)

// Site is the lab's files, held in memory. It is safe for concurrent use.
type Site struct {
	files   archive.Files
	handler http.Handler
}

// Load returns the lab, with those official test vectors that [vectors.Locate]
// finds intact. It writes lines about any build to progress, which may be nil.
//
// The source is looked for where the program was compiled, or in the module
// cache. Compiling a clone with -trimpath erases its place, so such a program
// looks above its working directory and itself, then where it found the clone
// before. $TUTTI_SOURCE names a clone outright.
func Load(ctx context.Context, progress io.Writer) (*Site, error) {
	if progress == nil {
		progress = io.Discard
	}
	files, err := builtFiles(ctx, progress)
	if err != nil {
		return nil, err
	}
	if err := addLocalVectors(files, progress); err != nil {
		return nil, err
	}
	return newSite(files)
}

func addLocalVectors(files archive.Files, progress io.Writer) error {
	var local fs.FS
	dir, err := vectors.Locate()
	if err == nil {
		local = os.DirFS(dir)
	} else if !errors.Is(err, vectors.ErrNotFound) {
		fmt.Fprintf(progress, "The page will offer to download the test vectors: %v.\n", err)
	}
	absent, err := site.AddVectors(files, vectors.Manifest(), local)
	if local != nil && len(absent) > 0 {
		fmt.Fprintf(progress, "Absent or altered in %s, so left out: %s.\n", dir, strings.Join(absent, ", "))
	}
	return err
}

// FromFS returns a lab that is already built, such as an earlier export. It
// leaves out hidden files. The index.html must declare a content security policy.
func FromFS(fsys fs.FS) (*Site, error) {
	files, err := archive.Read(fsys)
	if err != nil {
		return nil, err
	}
	return newSite(files)
}

func newSite(files archive.Files) (*Site, error) {
	handler, err := site.NewHandler(files)
	if err != nil {
		return nil, err
	}
	return &Site{files, handler}, nil
}

// Export writes the site into a folder that is new, empty or an earlier export,
// with a hidden list of what it wrote. Files that others added there stay. If
// one is in the way, or an exported file was edited, the error is [ErrOccupied]
// and nothing changes.
func (s *Site) Export(dir string) error { return site.Export(s.files, dir) }

// ServeHTTP answers GET and HEAD with the site's files. To mount the site at
// /lab/, wrap it in http.StripPrefix("/lab", site).
func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.handler.ServeHTTP(w, r) }

// Serve answers requests until ctx ends, which is no error. It closes listener.
func (s *Site) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:                      s,
		ReadTimeout:                  10 * time.Second,
		WriteTimeout:                 2 * time.Minute, // a module over a slow link
		IdleTimeout:                  time.Minute,
		MaxHeaderBytes:               64 << 10,
		DisableGeneralOptionsHandler: true,
	}
	// Shutdown would wait for the spare connections that browsers open, and there is no state to save.
	stop := context.AfterFunc(ctx, func() { _ = server.Close() })
	defer stop()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}
