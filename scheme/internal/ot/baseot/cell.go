package baseot

import "sync/atomic"

// A cell contains a secret for one use, and its copies are spent with it. The atomic
// pointer also stops fmt, which prints unexported fields by reflection.
type cell[T any] struct{ pointer *atomic.Pointer[T] }

func newCell[T any](secret *T) cell[T] {
	c := cell[T]{new(atomic.Pointer[T])}
	c.pointer.Store(secret)
	return c
}

// spend returns the secret to its first caller, who must erase it, and nil to
// every other.
func (c cell[T]) spend() *T {
	if c.pointer == nil {
		return nil
	}
	return c.pointer.Swap(nil)
}

func erase[T any](secret *T) {
	if secret != nil {
		var zero T
		*secret = zero
	}
}
