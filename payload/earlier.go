package payload

import (
	"math/big"
	"time"
)

// A Relation is how a payload bears on one that was signed before.
type Relation string

// The relations between two Bitcoin transactions.
const (
	Same     Relation = "same"     // it is that transaction again
	Replaces Relation = "replaces" // they share a coin, so only one can be mined
	Cancels  Relation = "cancels"  // the earlier one spends an output of one that is replaced
	Repeats  Relation = "repeats"  // both can be mined, though they make the same payment or are versions of one
)

// An Earlier is a transaction in the signer's own history.
type Earlier struct {
	Relation Relation
	// ID is the transaction's, and Time is when this signer first signed it.
	ID   string
	Time time.Time
	// Finished is false if the signer has only done its part, so that it may have been signed.
	Finished bool
	// SamePayees means that both pay the same amounts to the same payees, and nobody else.
	SamePayees bool
	// Fee is nil if it was unknown.
	Fee *big.Int
}
