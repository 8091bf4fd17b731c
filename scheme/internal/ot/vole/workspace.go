package vole

import (
	"slices"
	"sync"

	"github.com/tutti/tutti/scheme/internal/ot/internal/kernel"
)

// A row contains a cell for each input, then one for the mask.
type row [columns]element

// A workspace is the memory of one call. It is pooled, and all zeros in the pool.
type workspace struct {
	stream   [rows * sampleSize]byte
	pads     [2][rows]row
	combined [rows * scalarSize]byte
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func newWorkspace() *workspace { return workspaces.Get().(*workspace) }

func (w *workspace) release() {
	*w = workspace{}
	workspaces.Put(w)
}

// expand stretches each key into a whole row, so that one choice bit governs
// every column.
func (w *workspace) expand(f *field, pads *[rows]row, keys *[rows][32]byte) {
	const batch, padSize = 128, columns * sampleSize
	next := pads[:]
	for part := range slices.Chunk(keys[:], batch) {
		stream := w.stream[:len(part)*padSize]
		kernel.Expand(stream, part)
		for j := range part {
			for i := range columns {
				next[j][i] = f.sample(stream[j*padSize+i*sampleSize:])
			}
		}
		next = next[len(part):]
	}
}
