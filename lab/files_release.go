//go:build tuttirelease

package lab

import (
	"context"
	_ "embed"
	"io"

	"github.com/tutti/tutti/lab/internal/site/archive"
)

// packed is supplied by lab/internal/cmd/release, through an overlay.
//
//go:embed site.zip
var packed []byte

func builtFiles(context.Context, io.Writer) (archive.Files, error) { return archive.Unpack(packed) }
