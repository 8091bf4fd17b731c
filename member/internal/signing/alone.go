package signing

import (
	"crypto/rand"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/share"
)

// Alone signs a message with a whole key, as a group of that scheme would.
func Alone(scheme string, whole *share.Share, p work.Payload) (*work.Signed, error) {
	if whole == nil || whole.Public().Threshold() != 1 || p.Kind != work.Message {
		return nil, fault.BadInput.Errorf("signing alone takes a whole key and a message")
	}
	s, err := schemes.Find(scheme, whole.Public().Curve())
	if err != nil {
		return nil, err
	}
	own, err := s.Alone(whole)
	if err != nil {
		return nil, err
	}
	w, err := work.Prepare(own, work.Message, p, nil)
	if err != nil {
		return nil, err
	}
	var seed [32]byte
	rand.Read(seed[:])
	self, protocol := ceremony.NewIdentity(seed), own.Signing([]int{whole.Index()}, w.Jobs[0])
	// A run of one party finishes as it starts.
	config := ceremony.Config{Channel: ceremony.NewChannel(seed[:]), Self: self, Parties: []ceremony.ID{self.ID()}}
	if _, _, err := ceremony.Start(config, protocol); err != nil {
		return nil, err
	}
	return w.Finish(protocol.Signature())
}
