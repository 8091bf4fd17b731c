package rounds

import (
	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/base/wire"
)

type suspended struct {
	_           struct{} `cbor:",toarray"`
	Nonce       []byte
	Commitments [][]byte
}

// Save spends the nonce in memory.
func (s *signing) Save() (_ []byte, err error) {
	state := suspended{Commitments: s.commitments}
	if s.nonce != nil {
		if state.Nonce, err = s.nonce.Export(custody.Grant()); err != nil {
			return nil, err
		}
		defer clear(state.Nonce)
	}
	return wire.Marshal(state), nil
}

func (s *signing) Load(data []byte) (err error) {
	var state suspended
	if err := wire.Unmarshal(data, &state); err != nil {
		return err
	}
	defer clear(state.Nonce)
	if len(state.Commitments) > 0 {
		return s.open(state.Commitments)
	}
	if len(state.Nonce) > 0 {
		s.nonce, err = s.party.importNonce(custody.Grant(), state.Nonce)
	}
	return err
}
