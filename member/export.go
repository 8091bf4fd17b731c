package member

import (
	"bytes"
	"slices"

	musig2 "github.com/tutti/tutti/scheme/musig2/rounds"
	"github.com/tutti/tutti/share"
)

// Export rebuilds a whole key from the backups of a quorum, offline. From then
// on, whoever has the result signs alone. name is the key's name in any of them.
func Export(name string, backups ...*Backup) (whole *share.Share, key Key, err error) {
	// Members may call the key by other names, and hold several epochs of it.
	var epochs []*keyRecord
	for _, b := range backups {
		for _, k := range b.content().Keys {
			epochs = append(epochs, k.all()...)
			if k.Name == cleanName(name) && key.Name == "" {
				key = k.describe(b.identity)
				key.PublicKey = k.PublicKey
			}
		}
	}
	if key.Name == "" {
		return nil, key, failf(BadInput, "none of the backups has a key %q", name)
	}
	epochs = slices.DeleteFunc(epochs, func(k *keyRecord) bool { return len(k.Share) == 0 || !bytes.Equal(k.PublicKey, key.PublicKey) })
	var best [][]byte
	needed := key.Group.Threshold
	for _, k := range epochs {
		var shares [][]byte
		for _, other := range epochs {
			if other.Transcript == k.Transcript && !slices.ContainsFunc(shares, func(s []byte) bool { return bytes.Equal(s, other.Share) }) {
				shares = append(shares, other.Share)
			}
		}
		if len(shares) >= k.Roster.Offer.Threshold {
			if whole, err = k.combine(shares); err != nil {
				return nil, key, classify(err)
			}
			return whole, key, nil
		}
		if len(shares) > len(best) {
			best, needed = shares, k.Roster.Offer.Threshold
		}
	}
	return nil, key, failf(Refused, "it takes the backups of %d members, all of one epoch, and these hold %d such shares of %s", needed, len(best), key.Name)
}

func (k *keyRecord) combine(stored [][]byte) (*share.Share, error) {
	h, err := k.open()
	if err != nil {
		return nil, err
	}
	if h.scheme.needsAll {
		shares, err := parseAll(stored, musig2.ParseShare)
		if err != nil {
			return nil, err
		}
		whole, err := musig2.Combine(shares)
		if err != nil {
			return nil, err
		}
		secret := whole.Bytes()
		defer clear(secret[:])
		return share.FromSecret(h.scheme.curve, secret[:], h.chainCode)
	}
	shares, err := parseAll(stored, share.Parse)
	if err != nil {
		return nil, err
	}
	return share.Combine(shares)
}

func parseAll[T any](stored [][]byte, parse func([]byte) (T, error)) (parsed []T, err error) {
	for _, data := range stored {
		one, err := parse(data)
		if err != nil {
			return nil, err
		}
		parsed = append(parsed, one)
	}
	return parsed, nil
}
