package httpapi

import (
	"crypto/ed25519"
	"errors"
	"testing"
	"time"

	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/auth"
)

// No loan is settled here, as when all calls are in flight at once.
func TestCallsInFlightCountOnlyIfGenuine(t *testing.T) {
	public, own, _ := ed25519.GenerateKey(nil)
	_, forged, _ := ed25519.GenerateKey(nil)
	a := newAllowance(Rate{PerSecond: 1e-6, Burst: 5}, func() map[string]ed25519.PublicKey { return map[string]ed25519.PublicKey{"backend": public} })
	signedBy := func(key ed25519.PrivateKey) *auth.Call {
		call := new(auth.Call)
		_ = call.Sign("backend", key, time.Now().Add(time.Minute))
		return call
	}
	overheard := signedBy(own)
	for range 20 {
		_, _ = a.lend(signedBy(forged)), a.lend(new(*overheard))
	}
	admitted := 0
	for range 20 {
		err := a.lend(signedBy(own))
		if e, _ := errors.AsType[*api.Error](err); err == nil {
			admitted++
		} else if e.Code != api.CodeTooFrequent {
			t.Fatal(err)
		}
	}
	if admitted != 4 {
		t.Errorf("%d calls were admitted; the burst is 5, and the replayed one counts once", admitted)
	}
}
