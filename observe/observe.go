// Package observe lets a caller watch a protocol compute.
//
// Package musig2 accepts an optional [Observer] and hands it its intermediate
// values by name. It documents the names. Secret
// values are delivered only in programs built with the tag tuttilab, which
// exists for teaching and must never be used with real keys.
package observe

// Group is the Signer of a value that belongs to no single signer.
const Group = -1

// Value is one intermediate result.
type Value struct {
	Name   string
	Signer int    // index from 0, or Group
	Bytes  []byte // a copy, which the observer may keep
	Secret bool
}

// Observer receives values on the goroutine that computes them. A nil Observer
// is valid and discards everything.
type Observer func(Value)

// Public reports a value that anyone who sees the protocol's messages can compute.
func (o Observer) Public(name string, signer int, value []byte) {
	if o != nil {
		o(Value{Name: name, Signer: signer, Bytes: append([]byte{}, value...)})
	}
}

// Secret reports a value that must stay with its signer. It does nothing
// unless [RevealsSecrets] is true.
func (o Observer) Secret(name string, signer int, value []byte) {
	if RevealsSecrets && o != nil {
		o(Value{Name: name, Signer: signer, Bytes: append([]byte{}, value...), Secret: true})
	}
}
