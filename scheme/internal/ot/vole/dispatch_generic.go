//go:build !amd64 || purego

package vole

func (f *field) sample(b []byte) element { return f.sampleGeneric(b) }

func (f *field) dot(x, y *[inputs]element) element { return f.dotGeneric(x, y) }
