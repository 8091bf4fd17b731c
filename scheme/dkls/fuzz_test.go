package dkls

import (
	"errors"
	"slices"
	"testing"

	"github.com/tutti/tutti/ceremony"
)

// FuzzOneField changes a message of the live run. A whole one from another run,
// as in FuzzMessages, never gets past the first check that covers the session.
func FuzzOneField(f *testing.F) {
	g := linkedGroup(f)
	ours, theirs := *g.signers[0].bondWith(1).current()[0], *g.signers[1].bondWith(0).current()[0]
	f.Add(uint8(0), true, uint16(40), []byte{1})    // an extension's column
	f.Add(uint8(1), true, uint16(49260), []byte{1}) // a product's point
	f.Add(uint8(2), false, uint16(100), []byte{1})  // a numerator
	f.Add(uint8(1), false, uint16(0), []byte{})
	f.Fuzz(func(t *testing.T, index uint8, direct bool, at uint16, mask []byte) {
		g.signers[0].bonds[1], g.signers[1].bonds[0] = &bond{links: []*link{new(ours)}}, &bond{links: []*link{new(theirs)}}
		r := g.start(0, 1)
		message := r.Through(roundCommit + int(index%3)).Inboxes[0][1]
		data := message.Broadcast
		if direct {
			data = message.Direct
		}
		changed := false
		for i := 0; i < len(mask) && int(at)+i < len(data); i++ {
			data[int(at)+i] ^= mask[i]
			changed = changed || mask[i] != 0
		}
		if !changed {
			r.mustVerify(t, g.curve, g.key, someDigest)
			return
		}
		_ = r.Finish()
		if failure, ok := errors.AsType[*ceremony.Error](r.Errs[0]); !ok || !slices.Equal(failure.Culprits, []int{1}) || r.signings[0].Signature() != nil {
			t.Fatal(r.Errs)
		}
	})
}
