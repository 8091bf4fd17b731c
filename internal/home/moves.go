package home

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/home/vault"
)

// maxMoves bounds the earlier rosters that a key remembers.
const maxMoves = 64

// A Move is a change of a key's members. A service must carry the key's ids and spends across it.
type Move struct {
	_ struct{} `cbor:",toarray"`
	// Epoch is the first after the move. From is the members before it, or empty if this home was not among them.
	Epoch uint64
	From  []roster.Peer
}

// movesTo lists the moves up to an epoch that takes the lead from k, which may be nil.
func (k *Key) movesTo(next *Key) []Move {
	switch {
	case k == nil && next.Roster.Offer.Source.Renews():
		return []Move{{Epoch: next.Epoch}}
	case k == nil:
		return nil
	case !k.Certified() || !next.Certified() || k.Transcript == next.Transcript:
		return k.Moves
	}
	moves, before, after := slices.Clone(k.Moves), k.Roster.Members(), next.Roster.Members()
	isLeft := func(p roster.Peer) bool { return next.Roster.Index(p.Identity) < 0 }
	if len(before) != len(after) || slices.ContainsFunc(before, isLeft) {
		moves = append(moves, Move{Epoch: next.Epoch, From: before})
	}
	if len(k.Share) == 0 || next.Epoch > k.Epoch+1 {
		moves = append(moves, Move{Epoch: next.Epoch})
	}
	if len(moves) > maxMoves {
		moves = moves[len(moves)-maxMoves:]
		moves[0].From = nil
	}
	return moves
}

// Moves lists the changes of the key's members that this home knows of, oldest first.
func (s *Signer) Moves() []Move { return s.key.Moves }

// IsRestored reports whether the key came into this home from a backup.
func (s *Signer) IsRestored() bool { return s.key.Restored }

// Identities lists the members at some places.
func (s *Signer) Identities(places []int) (ids []ceremony.ID) {
	for _, place := range places {
		ids = append(ids, s.Members[place].Identity)
	}
	return ids
}

// HasMark reports whether the home has a mark that its service has left. Marks outlast a state folder.
func (h *Home) HasMark(name string) (bool, error) {
	_, err := h.vault.Stat(vault.Served, name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return true, err
}

// SetMark leaves a mark, or removes it.
func (h *Home) SetMark(name string, is bool) error {
	if has, err := h.HasMark(name); has == is || err != nil {
		return err
	}
	if !is {
		return h.vault.Delete(vault.Served, name)
	}
	return h.vault.Put(vault.Served, name, true)
}

// ServiceSecret is for what a signer must recognise as its own, whatever has become of its ledger.
func (h *Home) ServiceSecret() [32]byte {
	seed := h.vault.IdentitySeed()
	defer clear(seed[:])
	return transcript.Derive(&seed, "tutti/service/secret")
}
