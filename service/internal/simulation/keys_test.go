package simulation

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/tutti/tutti/internal/base/passcost"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/service/internal/attempt"
	"github.com/tutti/tutti/service/internal/call"
)

const (
	alice = iota
	bob
	carol
	dave
	erin
	people
)

var (
	names   = [people]string{"alice", "bob", "carol", "dave", "erin"}
	scratch string
)

func TestMain(m *testing.M) {
	passcost.Lower()
	scratch = sure(os.MkdirTemp("", "tutti-simulation-"))
	code := m.Run()
	_ = os.RemoveAll(scratch)
	os.Exit(code)
}

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// homes have fixed identities, since those order the voters and so decide what a seed does.
var homes = sync.OnceValue(func() (all [people]*home.Home) {
	for i := range all {
		all[i] = sure(home.Open(filepath.Join(scratch, names[i]), []byte("correct horse"), func(dir string, passphrase []byte) (*vault.Vault, error) {
			return vault.OpenOrCreateAs(dir, passphrase, [32]byte{byte(i + 1)})
		}))
	}
	return all
})

// An epoch has each member's share of a key, or nil.
type epoch [people]*home.Signer

// rosters has those through which each key is really reshared. Every threshold is 2.
var rosters = map[string][][]int{
	"two":   {{alice, bob}, {alice, carol}},
	"three": {{alice, bob, carol}, {alice, bob, dave}, {alice, dave, erin}},
	"four":  {{alice, bob, carol, dave}, {alice, bob, carol, erin}},
	"five":  {{alice, bob, carol, dave, erin}},
	"other": {{alice, bob, erin}},
}

var epochs = sync.OnceValue(func() map[string][]*epoch {
	all := map[string][]*epoch{}
	for name, list := range rosters {
		for i, holders := range list {
			deal(name, list[max(i-1, 0)], holders)
			e := new(epoch)
			for _, holder := range holders {
				e[holder] = sure(homes()[holder].OpenSigner(name))
			}
			all[name] = append(all[name], e)
		}
	}
	return all
})

// deal makes a key, or reshares it.
func deal(name string, before, after []int) {
	ctx, person := context.Background(), func(i int) *member.Member { return (*member.Member)(homes()[i]) }
	isNew := slices.Equal(before, after)
	var others sync.WaitGroup
	var change member.Change
	errs := make([]error, people)
	options := member.Options{Yes: true, Via: filepath.Join(scratch, "relay")}
	options.Trace.Invite = func(invite string) {
		for _, i := range after[1:] {
			if isNew || !slices.Contains(before, i) {
				others.Go(func() {
					_, errs[i] = person(i).Join(ctx, member.JoinSpec{Invite: invite, As: names[i]}, member.Options{Yes: true})
				})
			}
		}
	}
	for i := 1; i < people && !isNew; i++ {
		switch was, is := slices.Contains(before, i), slices.Contains(after, i); {
		case is && !was:
			change.Add = append(change.Add, member.Peer{Name: names[i]})
		case was && !is:
			change.Remove = append(change.Remove, names[i])
		}
		if slices.Contains(before, i) && (slices.Contains(after, i) || len(before) == 2) {
			others.Go(func() {
				_, errs[i] = person(i).Approve(ctx, name, "", member.Options{
					ConfirmRequest: func(context.Context, member.Request) (bool, error) { return true, nil },
					ConfirmGroup:   func(context.Context, member.Group) (bool, error) { return true, nil },
				})
			})
		}
	}
	if isNew {
		spec := member.KeySpec{Name: name, As: names[alice], Scheme: "frost-ed25519", Purpose: member.PurposeSolana, Members: len(after), Threshold: 2}
		_, errs[alice] = person(alice).Create(ctx, spec, options)
	} else {
		_, errs[alice] = person(alice).Reshare(ctx, name, change, options)
	}
	others.Wait()
	sure(0, errors.Join(errs...))
}

var signatures sync.Map

// signature returns the result of the nth real run for a payload. Seeds share them, since runs take most of the time.
func signature(d *call.Decoded, n int) []byte {
	name := fmt.Sprintf("%s %x %d", d.Key.Name, d.Work.Payload.Data, n)
	if known, ok := signatures.Load(name); ok {
		return known.([]byte)
	}
	var runs [2]*home.Attempt
	var mail [2][][]byte
	shares := epochs()[d.Key.Name][0]
	quorum := []int{shares[alice].Place, shares[bob].Place}
	slices.Sort(quorum)
	for i := range runs {
		runs[i] = shares[i].Sign(attempt.Setting(context.Background(), shares[i], attempt.Name{}), quorum, sure(d.Decode(shares[i])).Work, nil)
		mail[1-i] = sure(runs[i].Start())
	}
	for i := 0; !runs[0].Done(); i = 1 - i {
		for ; len(mail[i]) > 0; mail[i] = mail[i][1:] {
			mail[1-i] = append(mail[1-i], sure(runs[i].ReceiveEnvelope(mail[i][0]))...)
		}
	}
	known, _ := signatures.LoadOrStore(name, runs[0].Signatures())
	return known.([]byte)
}
