package holder

import (
	"bytes"
	"context"
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var none [32]byte

func TestMain(m *testing.M) {
	sweepEvery = 100 * time.Millisecond
	if len(os.Args) == 3 && os.Args[1] == "hold" {
		if os.Getenv("TUTTI_PASSPHRASE") != "" || Serve(context.Background(), os.Args[2]) != nil {
			os.Exit(1)
		}
		return
	}
	_ = os.Setenv("TUTTI_PASSPHRASE", "not for the holder")
	m.Run()
}

func newClient(t *testing.T) Client {
	t.Parallel()
	dir, err := os.MkdirTemp("", "holder") // t.TempDir may be too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return Client{Dir: dir, Command: []string{os.Args[0], "hold"}}
}

func swap(t *testing.T, c Client, old, next [32]byte, life time.Duration) [32]byte {
	found, err := c.Swap("task", old, next, life)
	if err != nil {
		t.Error(err)
	}
	return found
}

func awaitEnd(t *testing.T, c Client) {
	for deadline := time.Now().Add(time.Minute); Running(c.Dir); {
		if time.Now().After(deadline) {
			t.Fatal("the holder runs on")
		}
	}
}

func TestOneOfManyRacersSwaps(t *testing.T) {
	c, current := newClient(t), none
	for round := range byte(3) { // in the first, they also race to start the holder
		var racers sync.WaitGroup
		var winners atomic.Int32
		for racer := range byte(6) {
			racers.Go(func() {
				if swap(t, c, current, [32]byte{1, round, racer}, time.Hour) == current {
					winners.Add(1)
				}
			})
		}
		racers.Wait()
		if current = swap(t, c, none, none, 0); winners.Load() != 1 || current[0] != 1 || current[1] != round {
			t.Fatalf("%d winners, and the key %x", winners.Load(), current)
		}
	}
	entries, _ := os.ReadDir(c.Dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err != nil || info.Size() > 0 {
			t.Errorf("%s has content: %v", entry.Name(), err)
		}
	}
	swap(t, c, current, none, 0)
	awaitEnd(t, c)
}

func TestHolderEndsOnceItsKeysHaveExpired(t *testing.T) {
	c, key := newClient(t), [32]byte{1}
	swap(t, c, none, key, time.Hour)
	time.Sleep(4 * sweepEvery)
	if swap(t, c, key, key, time.Millisecond) != key {
		t.Fatal("the key did not last")
	}
	awaitEnd(t, c)
	if swap(t, c, key, [32]byte{2}, time.Hour) != none || Running(c.Dir) {
		t.Fatal("an expired key was swapped")
	}
	// The next key starts the next holder, over the last one's socket.
	if swap(t, c, none, key, time.Hour); swap(t, c, key, none, 0) != key {
		t.Fatal("no new holder")
	}
	awaitEnd(t, c)
}

func TestHolderEndsOnceNobodyCanReachIt(t *testing.T) {
	c := newClient(t)
	swap(t, c, none, [32]byte{1}, time.Hour)
	if err := os.Remove(filepath.Join(c.Dir, "holder")); err != nil {
		t.Fatal(err)
	}
	awaitEnd(t, c)
}

func TestFailuresToStartNameTheirCause(t *testing.T) {
	dir := newClient(t).Dir
	cases := map[string]Client{
		"no command":  {Dir: dir},
		"not found":   {Dir: dir, Command: []string{"no-such-holder"}},
		"is too long": {Dir: filepath.Join(dir, strings.Repeat("a", maxSocketPath))},
	}
	if runtime.GOOS != "windows" {
		cases["ended at once"] = Client{Dir: dir, Command: []string{os.Args[0], "-no-such-flag"}}
	}
	for want, c := range cases {
		if _, err := c.Swap("task", none, [32]byte{1}, time.Hour); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func FuzzRequest(f *testing.F) {
	held := [32]byte{7}
	genuine, _ := binary.Append(nil, binary.BigEndian, request{Version: version, Old: held, Next: [32]byte{8}})
	f.Add(genuine)
	f.Add(genuine[:40])
	f.Fuzz(func(t *testing.T, data []byte) {
		keys := &table{entries: map[[32]byte]*entry{none: {key: held}}}
		var answer bytes.Buffer
		keys.answer(bytes.NewReader(data), &answer)
		if e := keys.entries[none]; (e == nil || e.key != held) && (!bytes.Contains(data, held[:]) || !bytes.Equal(answer.Bytes(), held[:])) {
			t.Fatal("a key was replaced by one who does not know it")
		}
	})
}
