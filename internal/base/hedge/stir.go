package hedge

import (
	"crypto/rand"
	"encoding/binary"
	"io"
	"os"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/tutti/tutti/internal/base/transcript"
)

var (
	draws   atomic.Uint64
	started = time.Now()
)

// moment never repeats: the count separates the draws of one process, and the
// process id and the clocks separate processes, such as two copies of a snapshot.
func moment() (b []byte) {
	now := time.Now()
	for _, n := range []uint64{draws.Add(1), uint64(os.Getpid()), uint64(now.UnixNano()), uint64(now.Sub(started))} {
		b = binary.BigEndian.AppendUint64(b, n)
	}
	return b
}

// Stir replaces random bytes by their hash with the moment and a context. No two
// results are then equal, even if the generator and the context repeat.
func Stir(random []byte, context ...[]byte) {
	// A Stream would bring SHA-3 into programs that only sign, such as the lab's first module.
	seed := transcript.Sum("tutti/hedge/seed", append([][]byte{random, moment()}, context...)...)
	defer clear(seed[:])
	for at := 0; at < len(random); at += len(seed) {
		block := transcript.Sum("tutti/hedge/block", seed[:], transcript.Int(at))
		copy(random[at:], block[:])
		clear(block[:])
	}
}

// StirIfSystem stirs what was read from the system's generator. Bytes from any
// other source stay as they are, as a specification's vectors need.
func StirIfSystem(source io.Reader, random []byte) {
	if reflect.TypeOf(rand.Reader).Comparable() && source == rand.Reader {
		Stir(random)
	}
}

// Read fills p from the system's generator, stirred.
func Read(p []byte) {
	rand.Read(p)
	Stir(p)
}

// Seeded marks a generator whose runs a test means to repeat.
type Seeded struct{ io.Reader }

// Stirring returns a source that stirs each read with a long-term secret, unless it is [Seeded].
func Stirring(source io.Reader, secret []byte) io.Reader {
	if _, seeded := source.(Seeded); seeded {
		return source
	}
	return readerFunc(func(p []byte) (int, error) {
		if _, err := io.ReadFull(source, p); err != nil {
			return 0, err
		}
		Stir(p, secret)
		return len(p), nil
	})
}

// A readerFunc is a closure, so that no formatting by reflection reaches its secret.
type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
