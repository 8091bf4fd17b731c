// Package batch finds the invalid ones among many Schnorr signatures, faster
// than by verifying each.
//
// A signature claims s*G = R + e*P. Following BIP-340, the claims of a chunk are
// multiplied by unpredictable weights and checked as one sum, which a false claim
// survives with probability about 2^-256. A claim is called false only when its
// own equation has been found false.
package batch

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tutti/tutti/curve/secp256k1"
)

// A Claim is a signature with its key and message, short of decompression.
type Claim struct {
	// Key is the compressed public key P.
	Key [33]byte
	// Point is Key decompressed, if the caller has that already.
	Point *secp256k1.Affine
	// Message is what was signed.
	Message []byte
	// R is the x coordinate of the nonce point.
	R [32]byte
	// S is the response, and E the challenge.
	S, E secp256k1.Scalar
}

// A NonceRule says which of the two points with a given x is the nonce point.
type NonceRule int

// The rules of BIP-340 and of its 2018 draft.
const (
	EvenY NonceRule = iota
	SquareY
)

// A Decoder fills in the zeroed claim for entry i, or reports that the entry is
// malformed. It need not check Key or R, and may be called concurrently.
type Decoder func(i int, claim *Claim) (wellFormed bool)

const (
	// maxChunk bounds a worker's memory. Longer sums gain little.
	maxChunk = 1024
	// minChunk is the least work worth a core.
	minChunk = 32
)

// Invalid returns, in ascending order, the indices below count whose signatures
// are invalid. It uses at most that many workers, or all cores if workers <= 0.
func Invalid(count, workers int, rule NonceRule, decode Decoder) []int {
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	workers = max(1, min(workers, count/minChunk))
	// Every worker gets the same number of chunks, all of about one size.
	chunks := divideUp(count, workers*maxChunk) * workers
	if chunks == 0 {
		return nil
	}
	size := divideUp(count, chunks)

	found := make([][]int, chunks)
	var next atomic.Int64
	work := func() {
		c := chunkPool.Get().(*chunk)
		defer chunkPool.Put(c)
		for i := int(next.Add(1)) - 1; i*size < count; i = int(next.Add(1)) - 1 {
			found[i] = c.verify(i*size, min((i+1)*size, count), rule, decode)
		}
	}
	var others sync.WaitGroup
	for range workers - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return slices.Concat(found...)
}

func divideUp(a, b int) int { return (a + b - 1) / b }
