package backup

import (
	"bytes"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/share"
)

// Export rebuilds a whole key from the backups of a quorum. It also returns the
// first record that has the name, and whose it is.
func Export(name string, backups []*Backup) (whole *share.Share, key *home.Key, owner ceremony.ID, err error) {
	// Members may call the key by other names, and hold several epochs of it.
	var epochs []*home.Key
	for _, b := range backups {
		for _, k := range b.Keys() {
			epochs = append(epochs, k.All()...)
			if k.Name == roster.CleanName(name) && key == nil {
				key, owner = k, b.identity
			}
		}
	}
	if key == nil {
		return nil, nil, owner, fault.BadInput.Errorf("none of the backups has a key %q", name)
	}
	epochs = slices.DeleteFunc(epochs, func(k *home.Key) bool { return len(k.Share) == 0 || !bytes.Equal(k.PublicKey, key.PublicKey) })
	var best [][]byte
	needed := key.Roster.Offer.Threshold
	for _, k := range epochs {
		var shares [][]byte
		for _, other := range epochs {
			if other.Transcript == k.Transcript && !slices.ContainsFunc(shares, func(s []byte) bool { return bytes.Equal(s, other.Share) }) {
				shares = append(shares, other.Share)
			}
		}
		if len(shares) >= k.Roster.Offer.Threshold {
			s, _ := k.Roster.Offer.FindScheme() // the backup was checked
			whole, err = s.Combine(shares)
			return whole, key, owner, err
		}
		if len(shares) > len(best) {
			best, needed = shares, k.Roster.Offer.Threshold
		}
	}
	return nil, key, owner, fault.Refused.Errorf("it takes the backups of %d members, all of one epoch, and these hold %d such shares of %s", needed, len(best), key.Name)
}
