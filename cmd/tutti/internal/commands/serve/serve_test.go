package serve

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/relay/server"
	"github.com/tutti/tutti/service/api"
)

func TestRelayKeepsItsMessagesWithoutBeingAsked(t *testing.T) {
	t.Parallel()
	h := &local.Home{Flag: t.TempDir()}
	for listen, want := range map[string]string{
		server.DefaultListen: filepath.Join(h.Flag, "relay-4222"), "[::1]:04223": filepath.Join(h.Flag, "relay-4223"),
		"127.0.0.1:0": "", "127.0.0.1:../x": "",
	} {
		if dir, err := defaultRelayDir(h, listen); err != nil || dir != want {
			t.Errorf("%s: %q, %v", listen, dir, err)
		}
	}
}

// A call can expire after a signer has sent its partial.
func TestAnExpiredCallMayBeSigned(t *testing.T) {
	err := answerFailure(api.Answer{}, &api.Error{Code: api.CodeExpired})
	if f, ok := errors.AsType[*ui.Failure](err); !ok || !f.MayBeSigned {
		t.Fatal(err)
	}
}

func TestCollectionsAreSpacedByAFixedAmount(t *testing.T) {
	read := func(name string) int64 {
		sample := []metrics.Sample{{Name: name}}
		metrics.Read(sample)
		return int64(sample[0].Value.Uint64())
	}
	defer debug.SetGCPercent(debug.SetGCPercent(77))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	t.Setenv("GOGC", "77")
	if spaceCollections(ctx); read("/gc/gogc:percent") != 77 {
		t.Fatal("GOGC was overruled")
	}
	t.Setenv("GOGC", "")
	spaceCollections(ctx)
	for _, size := range []int{0, 8 << 20, 128 << 20, 0} {
		kept := make([]byte, size)
		var extra int64
		// The percentage follows a collection by a moment.
		for deadline := time.Now().Add(10 * time.Second); extra < 10<<20 || extra > 24<<20; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("with %d MiB in use, the goal is %d MiB above Go's default", size>>20, extra>>20)
			}
			runtime.GC()
			extra = read("/gc/heap/goal:bytes") - 2*read("/gc/heap/live:bytes")
		}
		t.Logf("%d MiB in use: %.1f MiB more", size>>20, float64(extra)/(1<<20))
		runtime.KeepAlive(kept)
	}
}
