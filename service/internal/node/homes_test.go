package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tutti/tutti/internal/crypto/pair"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/testkit/clitest"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/scheme/lindell"
)

const (
	alice = iota
	bob
	carol
	dave // in no key but those of four
	homeCount
)

var (
	names   = clitest.Names
	scratch string
)

func TestMain(m *testing.M) {
	scratch = sure(os.MkdirTemp("", "tutti-node-"))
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

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// homes are shared by all tests, since unlocking is slow by design.
var homes = sync.OnceValue(func() (members [homeCount]*member.Member) {
	for i := range members {
		members[i] = openHome(i)
	}
	return members
})

func homeOf(m *member.Member) *home.Home { return (*home.Home)(m) }

func openHome(i int) *member.Member {
	return sure(member.OpenOrCreate(filepath.Join(scratch, names[i]), []byte(clitest.Passphrase)))
}

var pairs = sync.OnceValue(func() (pairs [homeCount][homeCount]*pair.Pair) {
	for i, own := range homes() {
		for j, other := range homes() {
			if i != j {
				pairs[i][j] = sure(homeOf(own).Pair(other.Identity()))
			}
		}
	}
	return pairs
})

var (
	solanaKey   = member.KeySpec{Name: "sol", Scheme: "frost-ed25519", Purpose: member.PurposeSolana, Members: 3, Threshold: 2}
	ethereumKey = member.KeySpec{Name: "eth", Scheme: "dkls23", Purpose: member.PurposeEthereum, Members: 3, Threshold: 2}
	wideKey     = member.KeySpec{Name: "wide", Scheme: "frost-ed25519", Purpose: member.PurposeSolana, Members: 4, Threshold: 3}
)

var keyFiles = map[string][]string{}

// provideKey puts a key into the homes until the test ends. Between tests its files are
// out of the way, since each node opens every key as it starts.
func provideKey(t testing.TB, spec member.KeySpec) {
	t.Helper()
	if _, err := homes()[alice].Key(spec.Name); err == nil {
		return
	}
	aside := func(file string) string { return filepath.Join(filepath.Dir(filepath.Dir(file)), filepath.Base(file)) }
	for _, file := range keyFiles[spec.Name] {
		must(t, os.Rename(aside(file), file))
	}
	if keyFiles[spec.Name] == nil {
		pattern := filepath.Join(scratch, "*", "keys", "[^.]*")
		before := sure(filepath.Glob(pattern))
		makeKey(t, spec)
		keyFiles[spec.Name] = slices.DeleteFunc(sure(filepath.Glob(pattern)), func(file string) bool { return slices.Contains(before, file) })
	}
	t.Cleanup(func() {
		for _, file := range keyFiles[spec.Name] {
			must(t, os.Rename(file, aside(file)))
		}
	})
}

func makeKey(t testing.TB, spec member.KeySpec) {
	t.Helper()
	members := new(homes())[:spec.Members]
	for i := 0; i < len(members) && (spec.Scheme == "cggmp24" || spec.Scheme == "lindell17"); i++ {
		count := member.PrimesPerKey
		if spec.Scheme == "lindell17" {
			count = lindell.PrimesFor(i) // the homes are shared, so none may be left over
		}
		must(t, clitest.StockPrimes(members[i], i*member.PrimesPerKey, count))
	}
	var joiners sync.WaitGroup
	errs, options := make([]error, len(members)), member.Options{Yes: true, Via: filepath.Join(scratch, "mailbox")}
	options.Trace.Invite = func(invite string) {
		for i := 1; i < len(members); i++ {
			joiners.Go(func() {
				_, errs[i] = members[i].Join(context.Background(), member.JoinSpec{Invite: invite, As: names[i]}, member.Options{Yes: true})
			})
		}
	}
	spec.As = names[alice]
	_, errs[alice] = members[alice].Create(context.Background(), spec, options)
	joiners.Wait()
	must(t, errors.Join(errs...))
}

var freshNames atomic.Int64

// freshName is for a key that its test changes.
func freshName(stem string) string { return fmt.Sprint(stem, freshNames.Add(1)) }
