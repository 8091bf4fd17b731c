package relay

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/relay/server"
)

func TestNoPartCrossesTheLinkTwice(t *testing.T) {
	t.Parallel()
	const size = 600_000
	p := startProxy(t, startServer(t).URL(), 0)
	envelope, cache := random(size), partDir(t.TempDir())
	command := func(dir partDir) Relay {
		return connect(t, p.url, NATSOptions{partDir: dir, tuning: tuning{patience: time.Minute}})
	}
	resume := func(r Relay) {
		wantOnly(t, subscribe(t, r), envelope)
		must(t, r.Publish(t.Context(), Topic{}, envelope))
		wantOnly(t, subscribe(t, r), envelope)
	}
	requester := command(cache)
	must(t, requester.Publish(t.Context(), Topic{}, envelope))
	wantOnly(t, subscribe(t, requester), envelope)
	p.wantAtMost(t, "publishing and reading back", size+chatter, chatter)
	resume(command(cache))
	p.wantAtMost(t, "resuming", chatter, chatter)
	resume(command(""))
	p.wantAtMost(t, "resuming without a cache folder", chatter, size*4/3+chatter)

	files, err := filepath.Glob(filepath.Join(string(cache), "*"))
	must(t, err)
	for _, file := range files {
		must(t, os.Truncate(file, smallestOnDisk))
	}
	resume(command(cache))
	p.wantAtMost(t, "resuming with a damaged cache", chatter, size*4/3+chatter)
	resume(command(cache))
	p.wantAtMost(t, "resuming once that is mended", chatter, chatter)
}

func TestRememberedPartsAreStoredAgainOnARestoredRelay(t *testing.T) {
	t.Parallel()
	config, backup := server.Config{Listen: freeAddress(t), Dir: t.TempDir()}, t.TempDir()
	s := start(t, config)
	r, envelope := connect(t, s.URL(), NATSOptions{}), random(2*headSize)
	elsewhere := func(count byte) {
		for i := range count {
			must(t, r.Publish(t.Context(), Topic{1}, []byte{count, i}))
		}
	}
	elsewhere(1)
	s.Close()
	must(t, os.CopyFS(backup, os.DirFS(config.Dir)))
	s = start(t, config)
	must(t, r.Publish(t.Context(), Topic{}, envelope))
	s.Close()
	config.Dir = backup
	start(t, config)
	elsewhere(3)
	must(t, r.Publish(t.Context(), Topic{}, envelope))
	wantOnly(t, subscribe(t, another(t, r)), envelope)
}

func TestRememberedPartsAreStoredAgainIfOnlyTheirHeadIsLeft(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	r, envelope := connect(t, start(t, server.Config{Dir: dir}).URL(), NATSOptions{}), random(2*headSize)
	must(t, r.Publish(t.Context(), Topic{}, envelope))
	head, err := r.next(t.Context(), headSubjects+">", 1)
	must(t, err)
	_, err = server.Purge(t.Context(), dir, head.Time)
	must(t, err)
	must(t, r.Publish(t.Context(), Topic{}, envelope))
	wantOnly(t, subscribe(t, another(t, r)), envelope)
}

func TestPartsInMemoryAreBounded(t *testing.T) {
	t.Parallel()
	var cache partCache
	part := knownPart{storedFrame: storedFrame{Data: make([]byte, 1<<20)}}
	for i := range 400 {
		cache.put(fmt.Sprint(i/2), part)
	}
	if _, newest := cache.get("199"); !newest || len(cache.bySubject)<<20 > partBudget || len(cache.bySubject)<<20 < MaxEnvelopeSize {
		t.Fatalf("%d parts are held", len(cache.bySubject))
	}
}

func TestOpenBoundsThePartsOnDisk(t *testing.T) {
	home := t.TempDir()
	for _, variable := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(variable, home)
	}
	must(t, os.Mkdir(filepath.Join(home, "Library"), 0o700))
	dir, url := string(userPartDir()), startServer(t).URL()
	if !strings.HasPrefix(dir, home) {
		t.Fatalf("the parts are in %q", dir)
	}
	must(t, os.MkdirAll(dir, 0o700))
	put := func(name string, size int64, age time.Duration) {
		file, err := os.Create(filepath.Join(dir, name))
		must(t, errors.Join(err, file.Truncate(size), file.Close(), os.Chtimes(file.Name(), time.Time{}, time.Now().Add(-age))))
	}
	wantOnlyNewest := func() {
		r, err := Open(url)
		must(t, errors.Join(err, r.Close()))
		if left, _ := os.ReadDir(dir); len(left) != 1 || left[0].Name() != "newest" || r.(*natsRelay).parts.disk != partDir(dir) {
			t.Fatal(left)
		}
	}
	put("newest", 2, 0)
	put("expired", 1, defaultRetention+time.Hour)
	wantOnlyNewest()
	put("too much", diskBudget-1, time.Hour)
	wantOnlyNewest()
}

func FuzzParsePart(f *testing.F) {
	f.Add(make([]byte, 3*8))
	f.Add([]byte("the numbers are followed by a frame"))
	f.Fuzz(func(t *testing.T, rest []byte) {
		file := append(partSum("subject", rest), rest...)
		if part, ok := parsePart("subject", file); ok != (len(file) >= partHeader) || ok && !bytes.Equal(part.marshal("subject"), file) {
			t.Fatal("a second encoding")
		}
		if _, ok := parsePart("another", file); ok {
			t.Fatal("it passed for another subject's")
		}
	})
}
