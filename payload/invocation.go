package payload

import "math/big"

// An Invocation is one use of a contract: a call of a function, or typed data for it.
type Invocation struct {
	// Sender calls or signs. It is empty if no key is known. Contract is empty for a
	// new contract, and for typed data that names none.
	Sender, Contract string
	// Depth counts the invocations that this one is inside of.
	Depth int `json:",omitempty"`
	// Value is the coin that a call pays.
	Value *big.Int `json:",omitempty"`
	// Function is a call's signature, if its effects are known, or the encoded type of typed data.
	Function string `json:",omitempty"`
	// Data is a call's, or the message of typed data in the ABI's encoding of a tuple.
	Data []byte
	// DomainType and Domain are like Function and Data, for the domain. Only typed data has them.
	DomainType string `json:",omitempty"`
	Domain     []byte `json:",omitempty"`
	// Delegated means that the contract's code runs as the sender, so Data may mean anything.
	Delegated bool `json:",omitempty"`
	// Known means that the effects say all that it does, if the contract is what it seems.
	Known bool `json:",omitempty"`
}

// IsTypedData tells typed data from a call.
func (i *Invocation) IsTypedData() bool { return i.DomainType != "" }
