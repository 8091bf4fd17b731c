//go:build opcount

package opcount

// Enabled reports whether this build counts.
const Enabled = true
