// Package customkind_test is a program outside Tutti's module. It adds a kind of payload,
// and has a group sign one.
package customkind_test

import (
	"context"
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload"
)

const purpose = "ballot"

func init() {
	payload.Register(payload.Kind{Purpose: purpose, Algorithms: []payload.Algorithm{payload.Ed25519}, Decode: decode})
}

// A ballot is written as "motion=choice".
type ballot struct{ motion, choice string }

// decode runs at every signer, and refuses whatever it could not show.
func decode(request payload.Request, _ *payload.Key) (payload.Payload, error) {
	motion, choice, _ := strings.Cut(string(request.Data), "=")
	if choice != "yes" && choice != "no" || len(request.Params) > 0 || len(request.Path) > 0 {
		return nil, errors.New("a ballot is motion=yes or motion=no, with no parameters or path")
	}
	return ballot{motion, choice}, nil
}

func (b ballot) Describe() payload.Summary {
	return payload.Summary{
		Title: "a ballot", Lines: []payload.Line{{Label: b.motion, Text: b.choice}},
		Chain: purpose, Effects: []payload.Effect{{Action: payload.Message, To: b.motion}},
	}
}

func (b ballot) Jobs() []payload.Job {
	return []payload.Job{{Message: []byte("ballot:" + b.motion + "=" + b.choice)}}
}

func (b ballot) Finish(signatures []payload.Signature) (payload.Output, error) {
	return payload.Output{Text: hex.EncodeToString(signatures[0].Bytes)}, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

// Alice and Bob would each run their half on a machine of their own.
func Example() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "ballot"))
	defer func() { _ = os.RemoveAll(dir) }()
	alice := must(member.OpenOrCreate(filepath.Join(dir, "alice"), []byte("alice's passphrase")))
	bob := must(member.OpenOrCreate(filepath.Join(dir, "bob"), []byte("bob's passphrase")))

	invites, done := make(chan string, 1), make(chan struct{})
	go func() {
		defer close(done)
		must(bob.Join(ctx, member.JoinSpec{Invite: <-invites, As: "bob"}, member.Options{Yes: true}))
		must(bob.Approve(ctx, "board", "", member.Options{ConfirmRequest: func(_ context.Context, r member.Request) (bool, error) {
			fmt.Printf("%s asks to sign %s: %q\n", r.From, r.Summary.Title, r.Summary.Lines)
			return true, nil
		}}))
	}()
	key := must(alice.Create(ctx, member.KeySpec{Name: "board", Scheme: "frost-ed25519", Purpose: purpose, Members: 2, As: "alice"}, member.Options{
		Via: filepath.Join(dir, "mailbox"), Yes: true, Trace: member.Trace{Invite: func(invite string) { invites <- invite }},
	}))

	_, err := alice.Sign(ctx, "board", member.Message([]byte("anything")), member.Options{})
	fmt.Println(err)
	signed := must(alice.Sign(ctx, "board", member.Payload{Kind: purpose, Data: []byte("budget=yes")}, member.Options{}))
	<-done
	fmt.Println("valid:", ed25519.Verify(key.PublicKey, []byte("ballot:budget=yes"), must(hex.DecodeString(signed.Output.Text))))
	// Output:
	// the key's purpose is ballot, so it signs no payload of the kind "message"
	// alice asks to sign a ballot: [{"budget" "yes"}]
	// valid: true
}
