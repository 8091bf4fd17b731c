//go:build !amd64 || purego || limb29

package backend

func supportsAssembly() bool { return false }
