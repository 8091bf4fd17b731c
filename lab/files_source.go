//go:build !tuttirelease

package lab

import (
	"context"
	"io"

	"github.com/tutti/tutti/lab/internal/site/archive"
	"github.com/tutti/tutti/lab/internal/site/cache"
)

func builtFiles(ctx context.Context, progress io.Writer) (archive.Files, error) {
	return cache.Load(ctx, progress)
}
