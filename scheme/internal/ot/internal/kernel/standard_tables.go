//go:build purego || !(amd64 || (arm64 && (linux || darwin)))

package kernel

func standardUsesInstructions() bool { return false }
