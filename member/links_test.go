package member

import (
	"bytes"
	"errors"
	"reflect"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/internal/schemes"
)

// linkCache reaches the home's cache of shares that have links.
func linkCache(m *Member) reflect.Value {
	cache := reflect.ValueOf(m).Elem().FieldByName("links").Elem().FieldByName("keys")
	return reflect.NewAt(cache.Type().Elem(), cache.UnsafePointer())
}

func cachedShare(m *Member) *schemes.Share {
	entry := linkCache(m).MethodByName("Peek").Call([]reflect.Value{reflect.ValueOf(keyName)})[0]
	return (*schemes.Share)(entry.Elem().FieldByName("share").UnsafePointer())
}

func TestABanCanBeLiftedAfterItsSignerWasLetGo(t *testing.T) {
	alice := newDKLsGroup(t, 2, 2).members[0]
	signer, err := alice.home().OpenSigner(keyName) // as a service keeps it
	must(t, err)
	w, err := signer.Prepare(work.Payload(Message(message)), nil)
	must(t, err)
	must(t, alice.home().Ban(keyOf(t, alice), 1, errors.New("it cheated")))
	refusal := func() error {
		_, err := signer.Sign(home.Setting{Channel: signer.Channel}, []int{0, 1}, w, nil).Start()
		return err
	}
	if err := refusal(); !errors.Is(err, ErrBanned) {
		t.Fatal("the ban does not hold:", err)
	}
	linkCache(alice).MethodByName("Purge").Call(nil)
	must(t, alice.Unban(keyName, "bob"))
	must(t, refusal())
}

func TestARefreshErasesTheOldLinks(t *testing.T) {
	t.Parallel()
	g := newDKLsGroup(t, 2, 2)
	alice, bob := g.members[0], g.members[1]
	g.mustSign(t)
	// A greeting names the signer's links.
	greeting := func(s *schemes.Share) []byte {
		data, err := s.Signing([]int{0, 1}, schemes.Job{}).(ceremony.Greeter).Greeting()
		must(t, err)
		return data
	}
	unlinked, err := cachedShare(alice).Ready(nil, nil)
	must(t, err)
	linked := func(s *schemes.Share) bool { return !bytes.Equal(greeting(s), greeting(unlinked)) }
	alices, bobs := cachedShare(alice), cachedShare(bob)
	if !linked(alices) || !linked(bobs) {
		t.Fatal("signing leaves no link")
	}
	outdated, err := alice.home().OpenSigner(keyName)
	must(t, err)
	if refreshInTurns(t, alice, restarted(t, bob)); linked(alices) {
		t.Error("a link outlives a refresh by its own process")
	}
	_, err = bob.home().OpenSigner(keyName)
	if must(t, err); linked(bobs) {
		t.Error("a link outlives a refresh by another process")
	}
	g.mustSign(t)
	current := cachedShare(alice)
	if _, err := outdated.Banned(); err != nil || !linked(current) {
		t.Error("a look at the old epoch's bans erases the new one's links:", err)
	}
}
