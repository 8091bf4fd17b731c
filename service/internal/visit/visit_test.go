package visit

import (
	"testing"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/service/api"
)

func FuzzOpen(f *testing.F) {
	identity, now := ceremony.NewIdentity([32]byte{1}), time.Unix(1e9, 0)
	header := Authorization(identity, api.Call{Method: "GET", Target: "/v1/held"}, now.Add(time.Minute))
	if by, _, err := Open(header, "GET", "/v1/held", now); err != nil || by != identity.ID() {
		f.Fatal(by, err)
	}
	f.Add(header, "/v1/held")
	f.Add(header, "/v1/held?after=1")
	f.Add(header[:len(header)-4], "/v1/held")
	f.Fuzz(func(t *testing.T, header, target string) {
		if by, _, err := Open(header, "GET", target, now); err == nil && (by != identity.ID() || target != "/v1/held") {
			t.Errorf("%s passes for %s", by, target)
		}
	})
}
