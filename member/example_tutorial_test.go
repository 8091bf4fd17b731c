package member_test

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"

	"github.com/tutti/tutti/member"
)

func orPanic[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

func Example_tutorial() {
	ctx := context.Background()
	dir := orPanic(os.MkdirTemp("", "tutti"))
	defer func() { _ = os.RemoveAll(dir) }()
	passphrase := []byte("only a tutorial")
	alice := orPanic(member.OpenOrCreate(filepath.Join(dir, "alice"), passphrase))
	bob := orPanic(member.OpenOrCreate(filepath.Join(dir, "bob"), passphrase))
	carol := orPanic(member.OpenOrCreate(filepath.Join(dir, "carol"), passphrase))

	a := member.Peer{Name: "alice", Identity: alice.Identity()}
	b := member.Peer{Name: "bob", Identity: bob.Identity()}
	c := member.Peer{Name: "carol", Identity: carol.Identity()}
	var others sync.WaitGroup
	join := func(m *member.Member, invite, name string, expect ...member.Peer) {
		spec := member.JoinSpec{Invite: invite, As: name, Expect: expect}
		others.Go(func() { orPanic(m.Join(ctx, spec, member.Options{Yes: true})) })
	}
	key := orPanic(alice.Create(ctx, member.KeySpec{
		Name: "treasury", Scheme: "frost-ed25519", Threshold: 2, Members: 3,
		As: "alice", Expect: []member.Peer{b, c},
	}, member.Options{
		Via: filepath.Join(dir, "mailbox"), Yes: true,
		Trace: member.Trace{Invite: func(invite string) {
			join(bob, invite, "bob", a, c)
			join(carol, invite, "carol", a, b)
		}},
	}))
	others.Wait()

	decide := func(_ context.Context, request member.Request) (bool, error) {
		fmt.Printf("%s asks to sign %q\n", request.From, request.Payload.Data)
		return request.From == "alice", nil
	}
	others.Go(func() { orPanic(bob.Approve(ctx, "treasury", "", member.Options{ConfirmRequest: decide})) })
	signature := orPanic(alice.Sign(ctx, "treasury", member.Message([]byte("hello")), member.Options{}))
	others.Wait()

	fmt.Println("valid:", ed25519.Verify(key.PublicKey, []byte("hello"), signature.Bytes))
	// Output:
	// alice asks to sign "hello"
	// valid: true
}
