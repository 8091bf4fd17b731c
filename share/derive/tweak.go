package derive

import "bytes"

// A Tweak leads from a group's key to the key that it signs for: key + tweak·G.
// A nil *Tweak stands for the key itself.
type Tweak struct{ scalar []byte }

// NewTweak wraps an encoded scalar that does not come from [Child], such as one
// of BIP-341. Each signer must compute it itself. No bytes give nil.
func NewTweak(scalar []byte) *Tweak {
	if len(scalar) == 0 {
		return nil
	}
	return &Tweak{bytes.Clone(scalar)}
}

// Bytes returns the encoded scalar, or nil for no tweak.
func (t *Tweak) Bytes() []byte {
	if t == nil {
		return nil
	}
	return bytes.Clone(t.scalar)
}
