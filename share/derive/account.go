package derive

import (
	"encoding/binary"
	"fmt"

	"github.com/tutti/tutti/curve/k256"
)

// An Account is a BIP-32 path whose steps may be hardened, which adds 2³¹ to
// their indices. Only a whole key can follow it, before it is shared.
type Account []uint32

// ParseAccount reads a path such as m/84'/0'/0' or 84h/0h/0h. m is the key itself.
func ParseAccount(text string) (Account, error) { return parseSteps(text, true) }

// Standard returns the number of the BIP that the account's first step names, as 84 in m/84'/0'/0', or else 0.
func (a Account) Standard() int {
	if len(a) == 0 || a[0] < firstHardened {
		return 0
	}
	return int(a[0] - firstHardened)
}

// Secret follows the account from a whole secp256k1 key, by BIP-32's CKDpriv.
func (a Account) Secret(secret []byte, chainCode [32]byte) (child []byte, childChainCode [32]byte, err error) {
	var g k256.Group
	key, err := g.ParseScalar(secret)
	if err != nil {
		return nil, childChainCode, fmt.Errorf("the parent key: %w", err)
	}
	for i, index := range a {
		var data [37]byte
		if index >= firstHardened {
			scalar := key.Bytes()
			copy(data[1:], scalar)
			clear(scalar)
		} else {
			copy(data[:], g.BaseMul(key).Bytes())
		}
		binary.BigEndian.PutUint32(data[33:], index)
		var tweak []byte
		tweak, chainCode = bip32Step(chainCode, data[:])
		t, err := g.ParseScalar(tweak)
		clear(data[:])
		clear(tweak)
		if key = key.Add(t); err != nil || key.IsZero() {
			return nil, childChainCode, fmt.Errorf("step %d of the path: %w", i+1, ErrNoChild)
		}
	}
	return key.Bytes(), chainCode, nil
}
