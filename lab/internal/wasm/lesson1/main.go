//go:build js && wasm

// Command lesson1 is the first lesson's WebAssembly module. Build it with the
// tag tuttilab, or the signers' secret nonces read as zero.
package main

import (
	"crypto/rand"

	"github.com/tutti/tutti/lab/internal/bridge"
	"github.com/tutti/tutti/lab/internal/lesson1"
)

func main() { bridge.Serve(lesson1.Methods(rand.Reader), lesson1.WarmUp) }
