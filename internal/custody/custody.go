// Package custody keeps the saving of single-use secrets inside this module,
// where it always happens under a one-time key.
package custody

// A Permit is the argument of every function that turns a nonce into bytes, or
// back. Code outside the module cannot name the type, so it cannot call them.
type Permit struct{ _ struct{} }
