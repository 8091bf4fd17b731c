//go:build js && wasm

// Command verifier is the WebAssembly module of the independent verifier.
package main

import (
	"github.com/tutti/tutti/lab/internal/bridge"
	"github.com/tutti/tutti/lab/internal/verifier"
)

func main() { bridge.Serve(verifier.Methods(), verifier.WarmUp) }
