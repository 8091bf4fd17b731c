// Package terms lists what the signers of a threshold key must agree on, in any scheme.
package terms

import (
	"bytes"
	"encoding/binary"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/share"
)

// Quorum covers who signs, and for which key.
func Quorum(public *share.Public, signers []int, tweak []byte) []ceremony.Term {
	epoch := public.Epoch()
	return []ceremony.Term{
		{Name: "key", Value: public.Key()},
		{Name: "epoch", Value: binary.BigEndian.AppendUint64(epoch.Hash[:], epoch.Counter)},
		{Name: "set of public shares", Value: public.Marshal()},
		{Name: "set of signers", Value: wire.Marshal(signers)},
		{Name: "derived key", Value: bytes.Clone(tweak)},
	}
}

// Message covers what they sign.
func Message(message []byte) ceremony.Term { return ceremony.Term{Name: "message", Value: message} }
