// Package cache gives a program without a built-in lab its files, by building
// them once from the program's source and keeping them in the user's cache.
package cache

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"

	"github.com/tutti/tutti/lab/internal/site/archive"
	"github.com/tutti/tutti/lab/internal/site/source"
)

// ErrUnavailable means that the lab is not cached and cannot be built here.
var ErrUnavailable = errors.New("the lab is not built yet")

// Load returns the lab as its source now stands. Without the source or Go, it
// returns the lab that this same program loaded last.
func Load(ctx context.Context, progress io.Writer) (archive.Files, error) {
	s := openStore()
	last := s.recall()
	root, err := source.Find(ctx, last.Source)
	if err != nil && !errors.Is(err, source.ErrNotFound) {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	if err == nil {
		if _, err = exec.LookPath("go"); err == nil {
			return s.current(ctx, source.Tree{Root: root, Log: progress})
		}
		err = errors.New("building it needs Go, which is not on PATH")
	}
	files, ok := s.get(last.Key)
	if !ok {
		return nil, fmt.Errorf("%w, and %w", ErrUnavailable, err)
	}
	fmt.Fprintf(progress, "Using the lab from the cache: %v.\n", err)
	return files, nil
}

// current returns the lab of the tree, building it unless the store has it.
func (s store) current(ctx context.Context, tree source.Tree) (archive.Files, error) {
	key, err := tree.Key(ctx)
	if err != nil {
		return nil, err
	}
	files, ok := s.get(key)
	if !ok {
		unlock, err := s.lock(ctx, tree.Log)
		if err != nil {
			return nil, err
		}
		defer unlock()
		if files, ok = s.get(key); !ok {
			return s.build(ctx, tree, key)
		}
	}
	_ = s.remember(record{Source: tree.Root, Key: key}) // a read-only cache still serves
	return files, nil
}

func (s store) build(ctx context.Context, tree source.Tree, key string) (archive.Files, error) {
	fmt.Fprintf(tree.Log, "Building the lab from %s. Later starts reuse it.\n", tree.Root)
	packed, err := tree.Go(ctx, source.Host, "run", source.Builder, "-until-eof")
	if err != nil {
		return nil, fmt.Errorf("building the lab: %w", err)
	}
	files, err := archive.Unpack(packed)
	if err != nil {
		return nil, fmt.Errorf("reading the built lab: %w", err)
	}
	// After an edit during the build, the files may belong to neither key.
	if after, err := tree.Key(ctx); err != nil || after != key {
		return files, ctx.Err()
	}
	if err = s.put(key, packed); err == nil {
		err = s.remember(record{Source: tree.Root, Key: key})
	}
	if err != nil {
		fmt.Fprintf(tree.Log, "The lab could not be cached, so the next start builds it again: %v\n", err)
	}
	s.prune()
	return files, nil
}
