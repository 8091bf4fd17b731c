package share

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/wire"
)

// saved is a machine between two steps.
type saved struct {
	_    struct{} `cbor:",toarray"`
	Next int
	// Secrets contains the nonce and what is left of the polynomial, or after
	// round 3 the new share.
	Secrets     [][]byte
	Opening     []byte
	Commitments []commitment
	Public      []byte
	Nonces      [][]byte
}

func (s *saved) erase() {
	for _, secret := range s.Secrets {
		clear(secret)
	}
}

func (m *machine[P, S]) save() []byte {
	s := saved{Next: m.next, Commitments: m.commitments}
	defer s.erase()
	if m.drawn != nil {
		s.Secrets, s.Opening = append([][]byte{m.drawn.nonce.Bytes()}, encodeScalars(m.drawn.polynomial)...), m.drawn.opening
	}
	if r := m.received; r != nil {
		s.Secrets, s.Public, s.Nonces = [][]byte{r.secret.Bytes()}, r.public.Marshal(), m.dealing.EncodePoints(r.nonces)
	}
	return wire.Marshal(s)
}

func (m *machine[P, S]) load(data []byte) error {
	if m.next != 1 {
		return errOutOfOrder
	}
	m.next = ended
	var s saved
	defer s.erase()
	if err := wire.Unmarshal(data, &s); err != nil {
		return err
	}
	d := &m.dealing
	secrets, err := d.parseScalars(s.Secrets)
	if err != nil {
		return err
	}
	defer clear(secrets)
	switch {
	case s.Next == 1:
	case s.Next == 2 && (len(secrets) == 1 || len(secrets) == 1+d.threshold) && len(s.Commitments) == 0,
		s.Next == 3 && len(secrets) == 1 && len(s.Commitments) == len(d.roles):
		m.drawn = &drawn[S]{nonce: secrets[0], polynomial: slices.Clone(secrets[1:]), opening: s.Opening}
		m.commitments = s.Commitments
	case s.Next == finishing && len(secrets) == 1 && len(s.Nonces) == len(d.roles):
		if m.received, err = d.loadReceived(&s, secrets[0]); err != nil {
			return err
		}
	default:
		return fmt.Errorf("%w: no such state", wire.ErrMalformed)
	}
	m.next = s.Next
	return nil
}

func (d *dealing[P, S]) loadReceived(s *saved, secret S) (*received[P, S], error) {
	public, err := ParsePublic(s.Public)
	if err != nil {
		return nil, err
	}
	if public.Curve() != d.curve || public.Holders() != d.holders() || public.Threshold() != d.threshold ||
		d.old != nil && (!bytes.Equal(public.Key(), d.old.Key()) || public.ChainCode() != d.old.ChainCode()) {
		return nil, fmt.Errorf("%w: the state is of another group", wire.ErrMalformed)
	}
	nonces := make([]P, len(s.Nonces))
	for party, encoding := range s.Nonces {
		// A party that only deals has no nonce.
		if nonces[party], err = curve.ParsePointOrIdentity(d.Group, encoding); err != nil {
			return nil, err
		}
	}
	return &received[P, S]{public: public, secret: secret, nonces: nonces}, nil
}
