package tutti

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/relay"
	"github.com/tutti/tutti/relay/server"
	"github.com/tutti/tutti/scheme/frost"
	"github.com/tutti/tutti/scheme/frost/bip445"
	musig2 "github.com/tutti/tutti/scheme/musig2/rounds"
	"github.com/tutti/tutti/scheme/safeprime"
	"github.com/tutti/tutti/share"
)

func TestSettingsPrintWithoutTheirSecrets(t *testing.T) {
	const secret = "hunter2"
	for _, settings := range []any{
		relay.NATSOptions{Token: secret, Password: secret}, &server.Config{Token: secret, Cluster: server.Cluster{Secret: secret}},
		server.Cluster{Secret: secret}, member.JoinSpec{Invite: secret},
	} {
		if text := fmt.Sprintf("%v %+[1]v %#[1]v %[1]s", settings); strings.Contains(text, secret) {
			t.Error(text)
		}
	}
}

func wantPanic(t *testing.T, name, cause string, call func()) {
	t.Helper()
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, cause) {
			t.Errorf("%s: %s", name, got)
		}
	}()
	call()
}

func TestAChannelNeedsASecret(t *testing.T) {
	wantPanic(t, "15 bytes", "16 bytes", func() { ceremony.NewChannel(make([]byte, 15)) })
}

// conjure calls f as code outside the module could, without naming the permit's type.
func conjure[Permit, T any](f func(Permit) (T, error)) func() {
	return func() { _, _ = f(*new(Permit)) }
}

func conjureWith[Permit, A, T any](f func(Permit, A) (T, error)) func() {
	return func() { _, _ = f(*new(Permit), *new(A)) }
}

func TestAConjuredPermitIsRefused(t *testing.T) {
	for name, call := range map[string]func(){
		"run":         conjure(new(ceremony.Run).Suspend),
		"scheme":      conjure(musig2.NewKeygen(2).Suspend),
		"sharing":     conjure(share.NewKeygen(curve.Ed25519, 2, 2).Suspend),
		"BIP 445 out": conjure(new(bip445.Nonce).Export),
		"BIP 445 in":  conjureWith(bip445.ImportNonce),
		"RFC 9591 in": conjureWith(frost.Ed25519().ImportNonce),
		"prime":       conjureWith(safeprime.Restore),
	} {
		wantPanic(t, name, "module's own use", call)
	}
}

func TestAProtocolRunsOnce(t *testing.T) {
	first, second := musig2.NewKeygen(2), musig2.NewKeygen(2)
	if err := ceremony.Rehearse(first, second); err != nil {
		t.Fatal(err)
	}
	made := first.Share()
	if err := ceremony.Rehearse(first, second); err == nil || first.Share() != made {
		t.Fatal("a second run replaced the share:", err)
	}
}
