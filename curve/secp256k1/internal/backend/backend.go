// Package backend chooses between the assembly routines and their portable twins.
package backend

// UseAssembly is true if this build has assembly and the processor can run it.
// Only tests change it, to run the twins in the same binary.
var UseAssembly = supportsAssembly()
