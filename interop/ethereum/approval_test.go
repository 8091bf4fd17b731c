package ethereum_test

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/testkit/clitest"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/relay"
	"github.com/tutti/tutti/share/derive"
)

// twoFaced turns a member into a requester who cheats, by editing the payload
// that Sign holds. Sign hashes it for the announcement, asks for the relay's
// address, saves it, subscribes, and only then sends it. So the others first get
// the announced payload, and Resume goes on with the edited one.
type twoFaced struct {
	relay.Relay
	edit, undo func()
}

func (r twoFaced) Address() string {
	r.edit()
	return r.Relay.Address()
}

func (r twoFaced) Subscribe(ctx context.Context, topic relay.Topic) (relay.Inbox, error) {
	r.undo()
	return r.Relay.Subscribe(ctx, topic)
}

func savedTask(t *testing.T, err error) string {
	t.Helper()
	failure, ok := errors.AsType[*member.Error](err)
	if !ok || failure.Class != member.Detached {
		t.Fatalf("the task is not saved: %v", err)
	}
	return failure.Task
}

func TestRequesterCannotChangeAnApprovedTransfer(t *testing.T) {
	s := clitest.New(t)
	members := s.CreateKey(member.KeySpec{Name: keyName, Scheme: "cggmp24", Purpose: member.PurposeEthereum, Members: 3, Threshold: 2}, member.Options{})
	mailbox := must(relay.Open(filepath.Join(s.Dir, "mailbox")))
	defer func() { _ = mailbox.Close() }()
	approved := toJSON(object{"chainId": 1, "nonce": 0, "to": payee, "value": 1000, "gas": 21000, "gasPrice": 1})
	for name, edit := range map[string]func(member.Payload){
		"amount": func(p member.Payload) {
			copy(p.Data, bytes.Replace(approved, []byte(`"value":1`), []byte(`"value":9`), 1))
		},
		"path": func(p member.Payload) { p.Path[1] = 8 },
	} {
		t.Run(name, func(t *testing.T) {
			p := member.Payload{Kind: member.PurposeEthereum, Data: bytes.Clone(approved), Path: derive.Path{0, 7}}
			cheat := twoFaced{mailbox, func() { edit(p) }, func() { copy(p.Data, approved); p.Path[1] = 7 }}
			_, err := members[0].Sign(t.Context(), keyName, p, member.Options{Relay: cheat, Detach: true})
			id := savedTask(t, err)
			for _, m := range members[1:] {
				_, err := m.Approve(t.Context(), keyName, id, member.Options{Detach: true, ConfirmRequest: func(_ context.Context, r member.Request) (bool, error) {
					return r.Summary.Effects[0].Amount.Int64() == 1000 && r.Payload.Path[1] == 7, nil
				}})
				savedTask(t, err)
			}
			if _, err = members[0].Resume(t.Context(), id, member.Options{Detach: true}); err == nil {
				t.Fatal("the requester got a signature")
			}
			for _, m := range members[1:] {
				_, err := m.Resume(t.Context(), id, member.Options{Detach: true})
				failure, ok := errors.AsType[*member.Error](err)
				if !ok || !slices.Equal(failure.Culprits, []string{"alice"}) || failure.MayBeSigned || !strings.Contains(err.Error(), "not the one that was announced") {
					t.Errorf("got %v", err)
				}
			}
		})
	}
}
