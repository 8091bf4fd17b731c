package signing

import (
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/clock"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/member/internal/keygen/keygentest"
	"github.com/tutti/tutti/member/internal/request"
	"github.com/tutti/tutti/member/internal/task"
)

// FuzzQuorumLetters has a hostile requester speak to an approver.
func FuzzQuorumLetters(f *testing.F) {
	homes, k := keygentest.Group(f, "frost-bip340", 2, 3)
	alice, bob := homes[0], homes[1]
	f.Add(wire.Marshal(attempt{Number: 1, Signers: []int{0, 1}}), wire.Marshal([]int{2}), make([]byte, 64))
	f.Add(wire.Marshal(attempt{Number: 2, Signers: []int{0, 3}}), wire.Marshal([]int{-1, 3}), []byte{})
	f.Fuzz(func(t *testing.T, chosen, excluded, signature []byte) {
		s, err := newSigner(&task.Task{Home: bob, Channel: k.Channel()}, k, request.New(alice, work.Payload{Kind: work.Message}, clock.Never))
		if err != nil {
			t.Fatal(err)
		}
		defer s.Discard()
		for _, letter := range []ceremony.Letter{{Kind: kindExclusions, Body: excluded}, {Kind: kindAttempt, Body: chosen}, {Kind: KindDone, Body: signature}} {
			letter.From = alice.ID()
			heard := s.Receive(letter, nil)
			if _, err := s.Advance(t.Context()); heard != nil || err != nil {
				t.Fatal(heard, err)
			}
			s.Waiting()
		}
		if s.signature != nil || s.run.Begun() && (len(s.run.Members) != 2 || s.run.Members[0] == s.run.Members[1]) {
			t.Fatalf("signature %v, signers %v", s.signature, s.run.Members)
		}
	})
}
