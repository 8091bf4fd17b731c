package approval

import (
	"bytes"
	"crypto/sha256"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/clock"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/member/internal/keygen/keygentest"
	"github.com/tutti/tutti/member/internal/request"
)

func FuzzRequestLetters(f *testing.F) {
	homes, k := keygentest.Group(f, "musig2", 2, 2)
	f.Add(wire.Marshal(request.New(homes[0], work.Payload{}, clock.Never).Announcement), wire.Marshal(work.Payload{Kind: work.Message, Data: []byte("pay")}))
	f.Fuzz(func(t *testing.T, first, payload []byte) {
		list, alice := &requestList{home: homes[1], key: k}, homes[0]
		list.hear(k.Channel().Seal(alice.Identity(), request.KindAnnouncement, nil, first))
		for _, c := range list.candidates {
			c.request.Announcement.Payload = sha256.Sum256(payload)
			list.read(c, ceremony.Letter{From: alice.ID(), Kind: request.KindPayload, Body: payload})
			if c.objection == nil && !bytes.Equal(wire.Marshal(c.request.Payload), payload) {
				t.Fatal("what would be shown is not what was sent")
			}
		}
	})
}
