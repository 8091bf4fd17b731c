package main

import "runtime"

// heapFloor spaces the garbage collections of a server, whose live heap is only a few MB.
const heapFloor = 12 << 20

// holdHeapFloor returns a function to defer. The ballast is never touched, so it takes no memory itself.
func holdHeapFloor() (release func()) {
	ballast := make([]byte, heapFloor)
	return func() { runtime.KeepAlive(ballast) }
}
