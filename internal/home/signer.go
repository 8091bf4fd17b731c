package home

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync/atomic"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/share/derive"
)

// A Signer is one epoch of a key, in memory and ready to sign. It is safe for concurrent use.
type Signer struct {
	Name      string
	Scheme    *schemes.Scheme
	Purpose   payload.Purpose
	PublicKey []byte
	Threshold int
	Members   []roster.Peer
	// Place and Self are this member's place and name among them.
	Place int
	Self  string
	Epoch uint64
	// Transcript tells this epoch's shares from any others, alike for all members.
	Transcript []byte
	// Channel is the group's.
	Channel *ceremony.Channel

	home  *Home
	key   *Key
	share *schemes.Share
	file  fs.FileInfo
	// locked is set with the share's own lock, which [Home.Unlock] cannot reach.
	locked atomic.Bool
}

// NewSigner takes a key that has been loaded.
func (h *Home) NewSigner(k *Key) (*Signer, error) {
	own, err := k.Open()
	if err == nil {
		own, err = own.Ready(k.Moduli, h.Guard(k))
	}
	if err != nil {
		return nil, err
	}
	return &Signer{
		Name: k.Name, Scheme: own.Scheme, Purpose: k.Roster.Offer.Purpose, PublicKey: k.PublicKey,
		Threshold: k.Roster.Offer.Threshold, Members: k.Roster.Members(), Place: k.Roster.Index(h.ID()), Self: k.Own(h.ID()).Name,
		Epoch: k.Epoch, Transcript: k.Transcript[:], Channel: k.Channel(), home: h, key: k, share: own,
	}, nil
}

// OpenSigner loads the named key, for a driver that keeps it until it [Signer.IsStale].
func (h *Home) OpenSigner(name string) (*Signer, error) {
	file, _ := h.vault.Stat(vault.Keys, roster.CleanName(name)) // reading explains any error
	k, err := h.confirmedKey(name)
	if err != nil {
		return nil, err
	}
	h.DropOldLinks(k)
	s, err := h.NewSigner(k)
	if err == nil {
		s.file = file
	}
	return s, err
}

// IsStale reports whether the stored key has changed, as when another process refreshes it.
func (s *Signer) IsStale() bool {
	file, err := s.home.vault.Stat(vault.Keys, s.Name)
	return s.locked.Load() || err != nil || !os.SameFile(file, s.file) || !file.ModTime().Equal(s.file.ModTime())
}

// PayloadKey returns the key as decoders take it, with no wallets.
func (s *Signer) PayloadKey() *payload.Key { return s.share.PayloadKey() }

// Prepare is [work.Prepare] for this key.
func (s *Signer) Prepare(p work.Payload, wallets []string) (*work.Work, error) {
	return work.Prepare(s.share, s.Purpose, p, wallets)
}

// Banned lists the members with whom this one will not sign. Runs in flight learn of them too.
func (s *Signer) Banned() ([]int, error) {
	_, banned, err := s.link(false)
	return banned, err
}

// CheckLock fails while the key is locked.
func (s *Signer) CheckLock() error {
	if !s.Scheme.IsECDSA() {
		return nil
	}
	return s.home.checkLock(s.key)
}

// EpochTerm binds a run to these shares.
func (s *Signer) EpochTerm() ceremony.Term {
	return ceremony.Term{Name: "epoch of the key", Value: wire.Marshal([]any{s.key.Epoch, s.key.Transcript})}
}

// An Attempt is a run of one quorum. Any ban that its failure calls for is stored before the error returns.
type Attempt struct {
	*Run
	// Signers are the quorum's places in the group.
	Signers []int

	signings   []schemes.Signing
	presigning schemes.Presigning
}

// Sign prepares the run that makes all of the work's signatures side by side. All
// signers give the same presignature, which the start of the run spends, or none.
func (s *Signer) Sign(setting Setting, signers []int, w *work.Work, presignature *schemes.Presignature) *Attempt {
	return s.attempt(setting, signers, func(a *Attempt, own *schemes.Share) (ceremony.Protocol, error) {
		if presignature != nil && !s.Scheme.Presigns {
			return nil, fault.Refused.Errorf("%s takes no presignature", s.Scheme.Name)
		}
		a.signings = make([]schemes.Signing, len(w.Jobs))
		parts := make([]ceremony.Protocol, len(w.Jobs))
		for i, j := range w.Jobs {
			if presignature != nil {
				a.signings[i] = own.Completion(presignature, signers, j)
			} else {
				a.signings[i] = own.Signing(signers, j)
			}
			parts[i] = a.signings[i]
		}
		return ceremony.Batch(parts[0], parts[1:]...), nil
	})
}

// Presign prepares the run that makes a presignature for the key at a path.
func (s *Signer) Presign(setting Setting, signers []int, path derive.Path) *Attempt {
	return s.attempt(setting, signers, func(a *Attempt, own *schemes.Share) (ceremony.Protocol, error) {
		if !s.Scheme.Presigns {
			return nil, fault.Refused.Errorf("%s makes no presignature", s.Scheme.Name)
		}
		_, tweak, err := own.Descend(path)
		if err == nil {
			a.presigning = own.Presigning(signers, tweak)
		}
		return a.presigning, err
	})
}

func (s *Signer) attempt(setting Setting, signers []int, newProtocol func(*Attempt, *schemes.Share) (ceremony.Protocol, error)) *Attempt {
	a, isQuorum := &Attempt{Signers: signers}, s.IsQuorum(signers)
	var members []roster.Peer
	for i := 0; isQuorum && i < len(signers); i++ {
		members = append(members, s.Members[signers[i]])
	}
	a.Run = s.home.NewRun(setting, members, func() (ceremony.Protocol, error) {
		if !isQuorum {
			return nil, fault.Refused.Errorf("the signers are not a quorum")
		}
		own, _, err := s.link(true)
		if err != nil {
			return nil, err
		}
		return newProtocol(a, own)
	})
	a.record = func(failure *ceremony.Error) error { return s.record(failure, signers) }
	return a
}

func (s *Signer) record(failure *ceremony.Error, signers []int) (err error) {
	switch {
	case failure.Class == ceremony.Locked:
		s.locked.Store(true)
	// A ban from before is stored by the run that met the cheat, with its true cause.
	case failure.Class == ceremony.Banned && !errors.Is(failure, schemes.ErrAlreadyBanned):
		for _, party := range failure.Culprits {
			err = errors.Join(err, s.ban(signers[party], failure.Err))
		}
	}
	return err
}

// Missing lists the places of the members for whom the run waits.
func (a *Attempt) Missing() (members []int) {
	for _, party := range a.Run.Missing() {
		members = append(members, a.Signers[party])
	}
	return members
}

// Needs reports whether the run cannot finish without more from the member at a place.
func (a *Attempt) Needs(member int) bool {
	party := slices.Index(a.Signers, member)
	return party >= 0 && a.Running() && a.Run.Needs(party)
}

// Signatures returns what [work.Work.Finish] takes.
func (a *Attempt) Signatures() (joined []byte) {
	for _, part := range a.signings {
		joined = append(joined, part.Signature()...)
	}
	return joined
}

// Presignature returns the result of [Signer.Presign].
func (a *Attempt) Presignature() *schemes.Presignature { return a.presigning.Presignature() }
