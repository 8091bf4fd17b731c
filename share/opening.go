package share

import (
	"fmt"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
)

// An opening is all that a party commits to in round 1 and shows in round 2.
type opening struct {
	_            struct{} `cbor:",toarray"`
	Coefficients [][]byte // of a dealer's polynomial, as points
	Nonce        []byte   // of a new holder's proof, as a point
	ChainCode    []byte   // a contribution, for a new key only
	Salt         [32]byte
}

// maxOpeningSize allows two bytes of CBOR before each field.
func maxOpeningSize(pointSize int) int { return (MaxHolders+1)*(2+pointSize) + 2*(2+32) + 4 }

type commitment = [32]byte

func commitTo(session ceremony.Session, party int, opening []byte) commitment {
	return transcript.Sum("tutti/share/commitment", session.ID[:], transcript.Int(party), opening)
}

// A contribution is an opening that has passed the checks that need no other.
type contribution[P any] struct {
	coefficients []P // as many as the threshold, or none from a party that does not deal
	nonce        P
	chainCode    []byte
}

func (d *dealing[P, S]) readOpening(party int, data []byte) (c contribution[P], err error) {
	role := d.roles[party]
	var o opening
	if wire.Unmarshal(data, &o) != nil ||
		len(o.Nonce) != onlyIf(role.Holder != None, d.PointSize()) || len(o.ChainCode) != onlyIf(d.kind == keygen, 32) {
		return c, ceremony.ErrMalformed
	}
	if len(o.Coefficients) != onlyIf(role.Dealer != None, d.threshold-d.unsent()) {
		return c, errDegree
	}
	encodings := o.Coefficients
	if role.Holder != None {
		encodings = append(encodings, o.Nonce)
	}
	points, err := d.ParsePoints(encodings)
	if err != nil {
		return c, fmt.Errorf("%w: %w", ceremony.ErrMalformed, err)
	}
	if role.Holder != None {
		c.nonce = points[len(points)-1]
	}
	c.coefficients = append(make([]P, d.unsent(), d.threshold), points[:len(o.Coefficients)]...)
	c.chainCode = o.ChainCode
	return c, nil
}

func onlyIf(expected bool, length int) int {
	if expected {
		return length
	}
	return 0
}
