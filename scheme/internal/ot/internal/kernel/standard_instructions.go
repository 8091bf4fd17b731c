//go:build !purego && (amd64 || (arm64 && (linux || darwin)))

package kernel

import "golang.org/x/sys/cpu"

// standardUsesInstructions repeats the test that crypto/aes makes. On other
// arm64 systems the runtime may miss a feature that package cpu finds.
func standardUsesInstructions() bool {
	return cpu.ARM64.HasAES || cpu.X86.HasAES && cpu.X86.HasSSE41 && cpu.X86.HasSSSE3
}
