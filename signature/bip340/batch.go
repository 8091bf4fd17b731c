package bip340

import "github.com/tutti/tutti/signature/internal/batch"

// An Entry is the arguments of one call to [Verify].
type Entry struct{ PublicKey, Message, Signature []byte }

// A ParsedEntry is an [Entry] whose key is parsed. A nil key makes it invalid.
type ParsedEntry struct {
	PublicKey          *PublicKey
	Message, Signature []byte
}

// VerifyBatch returns the indices, ascending from 0, of the entries that [Verify]
// would reject. It uses at most that many workers, or all cores if workers <= 0,
// and each worker needs a few megabytes however many entries there are.
//
// A few invalid entries are found by halving. Once halving stops paying, the rest
// are checked singly, which keeps the cost under about twice that of calling
// Verify on each.
func VerifyBatch(entries []Entry, workers int) (invalid []int) {
	return batch.Invalid(len(entries), workers, batch.EvenY, func(i int, claim *batch.Claim) bool {
		entry := &entries[i]
		return len(entry.PublicKey) == 32 &&
			decodeClaim(claim, (*[32]byte)(entry.PublicKey), entry.Message, entry.Signature)
	})
}

// VerifyParsedBatch is [VerifyBatch] for keys that are already parsed.
func VerifyParsedBatch(entries []ParsedEntry, workers int) (invalid []int) {
	return batch.Invalid(len(entries), workers, batch.EvenY, func(i int, claim *batch.Claim) bool {
		entry := &entries[i]
		if entry.PublicKey == nil {
			return false
		}
		claim.Point = &entry.PublicKey.point
		return decodeClaim(claim, &entry.PublicKey.x, entry.Message, entry.Signature)
	})
}

func decodeClaim(claim *batch.Claim, publicKey *[32]byte, message, signature []byte) bool {
	var err error
	if claim.R, claim.S, err = parseSignature(signature); err != nil {
		return false
	}
	claim.Key[0] = 2 // x-only keys have an even y
	copy(claim.Key[1:], publicKey[:])
	claim.Message, claim.E = message, Challenge(&claim.R, publicKey, message)
	return true
}
