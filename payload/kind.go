package payload

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/tutti/tutti/share/derive"
)

// A Purpose names the one kind of payload that a key signs. A plain message could
// be a transaction in disguise, so a wallet's key never signs one.
type Purpose string

// A Kind is one sort of thing that groups sign.
type Kind struct {
	// Purpose is up to 32 lowercase letters, digits and dashes. It is stored with each key.
	Purpose Purpose
	// Algorithms lists the keys that can have this purpose.
	Algorithms []Algorithm
	Decode     Decoder
	// Address, if set, writes the key at a path as its users know it. Only some kinds have a network.
	Address func(key *Key, path derive.Path, network string) (string, error)
}

var (
	purposeForm = regexp.MustCompile(`^[a-z][a-z0-9-]{0,31}$`)

	kindsMu sync.RWMutex
	kinds   = map[Purpose]Kind{}
)

// Register adds a kind to those that this program's members and services sign. Call
// it from an init function. It panics if the kind is incomplete or its purpose is taken.
func Register(kind Kind) {
	kindsMu.Lock()
	defer kindsMu.Unlock()
	// Requests for a plain message and for new shares have these names.
	if _, taken := kinds[kind.Purpose]; taken || kind.Purpose == "message" || kind.Purpose == "proposal" {
		panic(fmt.Sprintf("payload: the purpose %q is taken", kind.Purpose))
	}
	if !purposeForm.MatchString(string(kind.Purpose)) || len(kind.Algorithms) == 0 || kind.Decode == nil {
		panic(fmt.Sprintf("payload: the kind %q needs a plain name, an algorithm and a decoder", kind.Purpose))
	}
	kinds[kind.Purpose] = kind
}

// Lookup returns the kind that is registered for a purpose.
func Lookup(purpose Purpose) (kind Kind, known bool) {
	kindsMu.RLock()
	defer kindsMu.RUnlock()
	kind, known = kinds[purpose]
	return kind, known
}

// Kinds lists the registered kinds by purpose.
func Kinds() []Kind {
	kindsMu.RLock()
	defer kindsMu.RUnlock()
	return slices.SortedFunc(maps.Values(kinds), func(a, b Kind) int { return cmp.Compare(a.Purpose, b.Purpose) })
}

// ChildAddress makes a [Kind.Address] for a kind whose address follows from the public key alone.
func ChildAddress(format func(publicKey []byte) (string, error)) func(*Key, derive.Path, string) (string, error) {
	return func(key *Key, path derive.Path, network string) (string, error) {
		if network != "" {
			return "", errors.New("the addresses of this key do not depend on a network")
		}
		child, err := key.Child(path)
		if err != nil {
			return "", err
		}
		return format(child)
	}
}
