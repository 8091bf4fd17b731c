package relay

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// setup returns a relay, an inbox for the zero topic, and that topic's folder.
func setup(t testing.TB) (Relay, Inbox, string) {
	r, err := Open(t.TempDir())
	must(t, err)
	inbox, err := r.Subscribe(t.Context(), Topic{})
	must(t, err)
	dir := r.(folder).topicDir(Topic{})
	must(t, os.Mkdir(dir, 0o700))
	return r, inbox, dir
}

func wantDrain(t *testing.T, inbox Inbox, want ...string) {
	t.Helper()
	var got []string
	must(t, inbox.Drain(t.Context(), func(envelope []byte) { got = append(got, string(envelope)) }))
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestHalfSyncedFileArrivesWhenWhole(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		_, inbox, dir := setup(t)
		const whole = "a whole envelope"
		path := filepath.Join(dir, fileName([]byte(whole)))
		write := func(content string) {
			must(t, os.WriteFile(path, []byte(content), 0o600))
			must(t, os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0)))
		}
		for _, stage := range []string{"", whole[:7], whole[:7] + strings.Repeat("\x00", len(whole)-7)} {
			write(stage)
			wantDrain(t, inbox)
		}
		write(whole) // with the same size and time as the last stage
		time.Sleep(rereadAfter)
		wantDrain(t, inbox, whole)
	})
}

func TestPublishingAgainRepairsAFile(t *testing.T) {
	t.Parallel()
	r, inbox, dir := setup(t)
	must(t, os.WriteFile(filepath.Join(dir, fileName([]byte("whole"))), []byte("wh"), 0o600))
	must(t, r.Publish(t.Context(), Topic{}, []byte("whole")))
	wantDrain(t, inbox, "whole")
}

func TestStrangersFilesAreLeftAlone(t *testing.T) {
	t.Parallel()
	r, inbox, dir := setup(t)
	ours := fileName([]byte("ours"))
	for _, name := range []string{".DS_Store", "Thumbs.db", ours + ".part", strings.Replace(ours, ".", " (conflicted copy).", 1), fileName(nil)} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("theirs"), 0o600))
	}
	must(t, os.Mkdir(filepath.Join(dir, fileName([]byte("a folder"))), 0o700))
	huge, err := os.Create(filepath.Join(dir, fileName([]byte("huge"))))
	must(t, errors.Join(err, huge.Truncate(MaxEnvelopeSize+1), huge.Close()))
	_ = os.Symlink(filepath.Join(dir, "Thumbs.db"), filepath.Join(dir, fileName([]byte("theirs")))) // not everyone may
	before, _ := os.ReadDir(dir)

	must(t, r.Publish(t.Context(), Topic{}, []byte("ours")))
	wantDrain(t, inbox, "ours")
	if after, _ := os.ReadDir(dir); len(after) != len(before)+1 {
		t.Fatalf("%d files became %d", len(before), len(after))
	}
}

func TestAddresses(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	must(t, os.WriteFile(file, nil, 0o600))
	for _, address := range []string{"", "ftp://example", file, filepath.Join(dir, "absent")} {
		if _, err := Open(address); !errors.Is(err, ErrAddress) {
			t.Errorf("%q: %v", address, err)
		}
	}
	t.Chdir(dir)
	r, err := Create("new/mailbox")
	if err != nil || !filepath.IsAbs(r.Address()) {
		t.Fatalf("%v, %v", r, err)
	}
	if err := r.Publish(t.Context(), Topic{}, make([]byte, MaxEnvelopeSize+1)); !errors.Is(err, ErrTooLarge) {
		t.Fatal(err)
	}
}

func TestUnpluggedFolderIsAFaultAfterAWhile(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r, inbox, _ := setup(t)
		must(t, os.RemoveAll(r.Address()))
		wantDrain(t, inbox)
		time.Sleep(2 * outageAllowed)
		for _, err := range []error{r.Publish(t.Context(), Topic{}, []byte("lost")), inbox.Drain(t.Context(), nil)} {
			if !errors.Is(err, os.ErrNotExist) || errors.Is(err, ErrAddress) {
				t.Fatal(err)
			}
		}
	})
}

func TestLargeJunkIsReadLastAndInPortions(t *testing.T) {
	t.Parallel()
	r, inbox, dir := setup(t)
	for i := range byte(20) {
		junk, err := os.Create(filepath.Join(dir, fileName([]byte{i})))
		must(t, errors.Join(err, junk.Truncate(MaxEnvelopeSize), junk.Close()))
	}
	must(t, r.Publish(t.Context(), Topic{}, []byte("ours")))
	wantDrain(t, inbox, "ours")
	if read := len(inbox.(*folderInbox).broken); read != 1 {
		t.Fatalf("read %d files of junk at once", read)
	}
}
