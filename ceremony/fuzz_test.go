package ceremony_test

import (
	"slices"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/sim/adversary"
)

func wantOnlyPartyTwoBlamed(t *testing.T, n *adversary.Network) {
	t.Helper()
	for _, party := range play(t, n).Parties[:2] {
		if party.Err != nil && adversary.Names(party.Err, 2) != nil {
			t.Fatal(party.Err)
		}
	}
}

// FuzzComplaint patches the step and body of a genuine, signed complaint.
func FuzzComplaint(f *testing.F) {
	for at := range uint8(6) {
		f.Add(at, at%2, []byte{at / 2})
	}
	f.Fuzz(func(t *testing.T, at, drop uint8, patch []byte) {
		n, heard := lying(1, 1), false
		n.Route = func(hop adversary.Hop) [][]byte {
			l := hop.Letter
			if hop.From != 2 || l.Kind != complaintKind {
				return [][]byte{hop.Envelope}
			}
			heard = true
			data := slices.Concat(l.Subject[32:], l.Body)
			start := min(int(at), len(data))
			data = slices.Replace(data, start, min(start+int(drop), len(data)), patch...)
			split := min(2, len(data))
			return [][]byte{n.Seal(2, ceremony.Letter{Kind: l.Kind, Subject: slices.Concat(l.Subject[:32], data[:split]), Body: data[split:]})}
		}
		if wantOnlyPartyTwoBlamed(t, n); !heard {
			t.Fatal("no complaint was sent")
		}
	})
}

func FuzzBatch(f *testing.F) {
	f.Add(wire.Marshal([][]byte{{1}, {2}}), wire.Marshal([][]byte{direct(2, 0), direct(2, 0)}))
	f.Add(wire.Marshal([][]byte{{1}}), []byte{})
	f.Fuzz(func(t *testing.T, broadcast, toFirst []byte) {
		both := func() ceremony.Protocol { return ceremony.Batch(newToy(), newToy()) }
		wantOnlyPartyTwoBlamed(t, adversary.NewNetwork(1, both(), both(), adversary.Cheater{Protocol: both(), Alter: func(round int, out *ceremony.Outbox) {
			if round == 1 {
				out.Broadcast, out.Direct[0] = broadcast, toFirst
			}
		}}))
	})
}
