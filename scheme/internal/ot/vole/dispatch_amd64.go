//go:build !purego

package vole

import "golang.org/x/sys/cpu"

// useAssembly is changed only by tests, to run the twins in the same binary.
var useAssembly = cpu.X86.HasBMI2 && cpu.X86.HasADX

//go:noescape
func sampleADX(f *field, b *[sampleSize]byte) (z element)

//go:noescape
func dotADX(f *field, x, y *[inputs]element) (z element)

func (f *field) sample(b []byte) element {
	if useAssembly {
		return sampleADX(f, (*[sampleSize]byte)(b))
	}
	return f.sampleGeneric(b)
}

func (f *field) dot(x, y *[inputs]element) element {
	if useAssembly {
		return dotADX(f, x, y)
	}
	return f.dotGeneric(x, y)
}
