package member_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/signature/bip340"
)

func check[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

// Alice and Bob would each run their half on a machine of their own.
func Example() {
	ctx := context.Background()
	dir := check(os.MkdirTemp("", "tutti"))
	defer func() { _ = os.RemoveAll(dir) }()
	alice := check(member.OpenOrCreate(filepath.Join(dir, "alice"), []byte("alice's passphrase")))
	bob := check(member.OpenOrCreate(filepath.Join(dir, "bob"), []byte("bob's passphrase")))

	invites, done := make(chan string, 1), make(chan struct{})
	go func() {
		defer close(done)
		expect := []member.Peer{{Name: "alice", Identity: alice.Identity()}}
		check(bob.Join(ctx, member.JoinSpec{Invite: <-invites, As: "bob", Expect: expect}, member.Options{Yes: true}))
		check(bob.Approve(ctx, "treasury", "", member.Options{
			ConfirmRequest: func(_ context.Context, request member.Request) (bool, error) {
				fmt.Printf("%s asks to sign %q\n", request.From, request.Payload.Data)
				return true, nil
			},
		}))
	}()

	key := check(alice.Create(ctx, member.KeySpec{
		Name: "treasury", Members: 2, As: "alice", Expect: []member.Peer{{Name: "bob", Identity: bob.Identity()}},
	}, member.Options{
		Via: filepath.Join(dir, "mailbox"), Yes: true,
		Trace: member.Trace{Invite: func(invite string) { invites <- invite }},
	}))
	signature := check(alice.Sign(ctx, "treasury", member.Message([]byte("hello")), member.Options{}))
	<-done

	fmt.Println("valid:", bip340.Verify(key.PublicKey, []byte("hello"), signature.Bytes) == nil)
	// Output:
	// alice asks to sign "hello"
	// valid: true
}
