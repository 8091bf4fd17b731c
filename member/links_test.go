package member

import (
	"errors"
	"testing"
)

func TestABanCanBeLiftedAfterItsSignerWasLetGo(t *testing.T) {
	alice := newDKLsGroup(t, 2, 2).members[0]
	k, h, err := alice.held(keyName)
	must(t, err)
	must(t, alice.storeBan(k, 1, errors.New("it cheated")))
	refusal := func() error {
		linked := *h // as a service keeps it
		_, err := alice.link(k, &linked)
		must(t, err)
		return linked.signing([]int{0, 1}, job{}).Plan().Err
	}
	if refusal() == nil {
		t.Fatal("the ban does not hold")
	}
	clear(alice.links.keys)
	must(t, alice.Unban(keyName, "bob"))
	must(t, refusal())
}
