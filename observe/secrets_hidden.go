//go:build !tuttilab

package observe

// RevealsSecrets reports whether the program was built with the tag tuttilab.
const RevealsSecrets = false
