package freeze

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tutti/tutti/internal/base/atomicfile"
	"github.com/tutti/tutti/service/internal/ledger"
)

// A host has a home with the keys hot and cold, and a state folder elsewhere. Its clock is fake.
type host struct {
	*testing.T
	home, state string
	settling    time.Duration
	report      func() []byte

	mu      sync.Mutex
	log     []string
	logErr  error
	settled int
}

func withHost(t *testing.T, test func(*host)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(&host{T: t, home: t.TempDir(), state: filepath.Join(t.TempDir(), "state")}) })
}

func (h *host) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *host) attend() (*Attendant, error) {
	keys := []string{"cold", "hot"}
	return Attend(Signer{
		Home: h.home, State: h.state, Report: h.report,
		HasKey: func(name string) bool { return slices.Contains(keys, name) },
		Keys:   func() []string { return keys },
		Settle: func() {
			time.Sleep(h.settling)
			h.mu.Lock()
			defer h.mu.Unlock()
			h.settled++
		},
		Record: func(_ time.Time, event, key string) error {
			h.mu.Lock()
			defer h.mu.Unlock()
			if h.logErr == nil {
				h.log = append(h.log, event+" "+key)
			}
			return h.logErr
		},
	})
}

func (h *host) start() (a *Attendant, stop func()) {
	a, err := h.attend()
	h.must(err)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { a.Run(ctx) })
	stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		h.must(a.Close())
	})
	h.Cleanup(stop)
	synctest.Wait()
	return a, stop
}

func (h *host) site(home, state string) *Site {
	site, err := Survey(home, state)
	h.must(err)
	return site
}

func (h *host) freezeAt(site *Site, key string, wantRunning int, wantErr error) {
	h.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if running, err := site.Freeze(ctx, key); running != wantRunning || !errors.Is(err, wantErr) {
		h.Fatalf("freezing %q: got %d and %v, want %d and %v", key, running, err, wantRunning, wantErr)
	}
}

func (h *host) freeze(key string, wantRunning int, wantErr error) {
	h.Helper()
	h.freezeAt(h.site(h.home, ""), key, wantRunning, wantErr)
}

func (h *host) unfreeze(key string) { h.must(h.site(h.home, "").Unfreeze(key)) }

func (h *host) wantFrozen(a *Attendant, hot, cold bool) {
	h.Helper()
	if a.Frozen("hot") != hot || a.Frozen("cold") != cold {
		h.Fatalf("hot is frozen: %v, and cold: %v", a.Frozen("hot"), a.Frozen("cold"))
	}
}

func (h *host) wantLog(want ...string) {
	h.Helper()
	time.Sleep(2 * notePoll)
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.Equal(h.log, want) {
		h.Fatalf("the log has %q, want %q", h.log, want)
	}
}

// releasedState is a state folder that knows no home, with hot frozen.
func (h *host) releasedState() {
	h.must(os.MkdirAll(filepath.Join(h.state, "frozen"), 0o700))
	h.must(os.WriteFile(filepath.Join(h.state, "ledger.db"), nil, 0o600))
	h.must(os.WriteFile(filepath.Join(h.state, "frozen", fmt.Sprintf("key-%x", sha256.Sum256([]byte("hot")))), []byte("hot"), 0o600))
}

func TestAFreezeReturnsOnceTheSignerHasSettled(t *testing.T) {
	withHost(t, func(h *host) {
		h.settling = 500 * time.Millisecond
		a, _ := h.start()
		for i, site := range []*Site{h.site(h.home, ""), h.site("", h.state)} {
			if h.freezeAt(site, "hot", 1, nil); h.settled != i+1 {
				h.Fatal("it was confirmed before the signer had settled")
			}
			h.wantFrozen(a, true, false)
			h.must(site.Unfreeze("hot"))
			h.wantFrozen(a, false, false)
		}
	})
}

func TestNoAnswerFromBeforeAFreezeOutlivesItsConfirmation(t *testing.T) {
	withHost(t, func(h *host) {
		a, err := h.attend()
		h.must(err)
		h.wantFrozen(a, false, false)
		go h.freeze(All, 1, nil)
		synctest.Wait()
		a.look() // the clock has not moved
		h.wantFrozen(a, true, true)
		time.Sleep(2 * answerPoll)
		h.must(a.Close())
	})
}

func TestEverySignerOfAHomeMustConfirm(t *testing.T) {
	withHost(t, func(h *host) {
		first, _ := h.start()
		h.state += "2"
		second, _ := h.start()
		h.freezeAt(h.site("", h.state), "hot", 2, nil)
		h.wantFrozen(first, true, false)
		h.wantFrozen(second, true, false)

		h.state += "3"
		hung, err := h.attend()
		h.must(err)
		h.freeze(All, 2, ErrUnconfirmed)
		h.wantFrozen(hung, true, true)
		time.AfterFunc(500*time.Millisecond, func() { _ = hung.Close() })
		h.freeze(All, 2, nil)
	})
}

func TestAFreezeWaitsForASignerThatIsStarting(t *testing.T) {
	withHost(t, func(h *host) {
		a, err := h.attend()
		h.must(err)
		time.AfterFunc(500*time.Millisecond, a.look)
		h.freeze("hot", 1, nil)
		h.must(a.Close())
	})
}

func TestFoldersOfNoSignerAreRefused(t *testing.T) {
	withHost(t, func(h *host) {
		h.freeze(All, 0, ErrUnused)
		h.start()
		for _, site := range []*Site{h.site(h.home+"x", ""), h.site("", h.state+"x"), h.site("", h.home), h.site(h.state, "")} {
			h.freezeAt(site, All, 0, ErrUnused)
		}
	})
}

func TestANameThatIsNoKeyIsRefused(t *testing.T) {
	withHost(t, func(h *host) {
		_, stop := h.start()
		h.freeze("Hot", 0, ErrNoKey)
		if err := h.site(h.home, "").Unfreeze("Hot"); !errors.Is(err, ErrNotFrozen) {
			h.Fatalf("its marker has stayed: %v", err)
		}
		stop()
		h.freeze("hto", 0, nil)
		for range 2 {
			if _, err := h.attend(); !errors.Is(err, ErrNoKey) {
				h.Fatalf("starting with a mistyped freeze: %v", err)
			}
		}
		h.unfreeze("hto")
		h.start()
	})
}

func TestTheLogHasEveryFreeze(t *testing.T) {
	withHost(t, func(h *host) {
		_, stop := h.start()
		h.freeze("hot", 1, nil)
		stop()
		time.Sleep(time.Second)
		h.unfreeze("hot")
		for _, key := range []string{All, "cold"} {
			time.Sleep(time.Second)
			h.freeze(key, 0, nil)
		}
		time.Sleep(time.Second)
		h.unfreeze(All)
		a, _ := h.start()
		h.wantFrozen(a, false, true)
		h.wantLog("freeze hot", "unfreeze hot", "freeze *", "freeze cold", "unfreeze *")
	})
}

func TestAFreezeOutlastsTheLossOfEitherFolder(t *testing.T) {
	for _, loseHome := range []bool{false, true} {
		withHost(t, func(h *host) {
			a, _ := h.start()
			h.freeze("hot", 1, nil)
			lost := map[bool]string{false: h.state, true: string(markersIn(h.home))}[loseHome]
			if os.RemoveAll(lost) != nil {
				h.Skip("this system does not remove files that are open")
			}
			h.wantLog("freeze hot")
			h.wantFrozen(a, true, false)
			h.freeze("cold", 1, nil)
		})
	}
}

func TestMarkersInAStateFolderAloneHoldAndAreLifted(t *testing.T) {
	withHost(t, func(h *host) {
		h.releasedState()
		a, _ := h.start()
		h.must(os.Rename(h.state, h.state+".old"))
		h.wantFrozen(a, true, false)
		h.must(os.Rename(h.state+".old", h.state))
		h.unfreeze("hot")
		h.wantFrozen(a, false, false)
		h.wantLog("freeze hot", "unfreeze hot")
	})
	withHost(t, func(h *host) {
		h.state = DefaultState(h.home)
		h.releasedState()
		h.unfreeze("hot")
		h.freeze("cold", 0, nil)
		h.state = filepath.Join(h.TempDir(), "elsewhere")
		a, _ := h.start()
		h.wantFrozen(a, false, true)
	})
}

func TestASignerWithoutASlotDoesNotPassForStopped(t *testing.T) {
	withHost(t, func(h *host) {
		h.releasedState()
		books, err := ledger.OpenDatabase(h.state)
		h.must(err)
		h.freezeAt(h.site("", h.state), All, 0, ErrUnconfirmed)
		if !exists(filepath.Join(h.state, "frozen", "all")) {
			h.Fatal("there is no marker where that signer looks")
		}
		h.must(books.Close())
		h.freezeAt(h.site("", h.state), All, 0, nil)
		for _, size := range []int64{9000, 100, 0} { // a damaged ledger is no running signer
			h.must(os.Truncate(ledger.File(h.state), size))
			h.freezeAt(h.site("", h.state), All, 0, nil)
		}
	})
}

func TestAFreezeNeedsNoRoomOnTheDisk(t *testing.T) {
	withHost(t, func(h *host) {
		h.logErr = syscall.ENOSPC
		a, _ := h.start()
		atomicfile.BeforeStep = func(step, _ string) error {
			if step == "create" {
				return syscall.ENOSPC
			}
			return nil
		}
		defer func() { atomicfile.BeforeStep = nil }()
		h.freeze("hot", 1, nil)
		h.wantFrozen(a, true, false)
		h.mu.Lock()
		h.logErr = nil
		h.mu.Unlock()
		h.wantLog("freeze hot")
		h.freeze("hto", 0, ErrNoKey)
	})
}

func FuzzNoteNames(f *testing.F) {
	f.Add(newNote(saysFreeze, "hot").name())
	f.Add("-1.a.all.freeze")
	f.Fuzz(func(t *testing.T, name string) {
		if n, ok := parseNote(name); ok {
			if again, ok := parseNote(n.answered(saysConfirmed).name()); !ok || again.answered(n.saying).name() != name {
				t.Fatalf("the answer to %q is not its own", name)
			}
		}
	})
}
