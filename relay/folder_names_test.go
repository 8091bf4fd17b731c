package relay

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// renamings give a stem, and the extension if it is a file's, as each tool does.
var renamings = map[string]string{
	"Dropbox":            "%s (Bob's conflicted copy 2026-03-01)%s",
	"Dropbox, in German": "%s (In Konflikt stehende Kopie von Bob 2026-03-01)%s",
	"Syncthing":          "%s.sync-conflict-20260301-093612-K3J5H2A%s",
	"Nextcloud":          "%s (conflicted copy 2026-03-01 093612)%s",
	"ownCloud":           "%s_conflict-20260301-093612%s",
	"OneDrive":           "%s-DESKTOP-4F2A9C%s",
	"iCloud":             "%s 2%s",
	"Google Drive":       "%s (1)%s",
	"a copy by hand":     "Copy of %s%s",
	"after the suffix":   "%s%s (1)",
}

func writeRenamed(t *testing.T, dir, form, envelope, content string) {
	name := fmt.Sprintf(form, strings.TrimSuffix(fileName([]byte(envelope)), envelopeSuffix), envelopeSuffix)
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
}

func TestRenamedFilesAndFoldersAreRead(t *testing.T) {
	t.Parallel()
	for tool, form := range renamings {
		t.Run(tool, func(t *testing.T) {
			r, inbox, dir := setup(t)
			copyOf := func(topic Topic) string {
				renamed := filepath.Join(r.Address(), fmt.Sprintf(form, filepath.Base(r.(folder).topicDir(topic)), ""))
				must(t, os.Mkdir(renamed, 0o700))
				return renamed
			}
			renamed := copyOf(Topic{})
			writeRenamed(t, dir, form, "file", "file")
			writeRenamed(t, renamed, "%s%s", "folder", "folder")
			writeRenamed(t, renamed, form, "both", "both")
			writeRenamed(t, copyOf(Topic{1}), form, "elsewhere", "elsewhere")
			writeRenamed(t, dir, form, "altered", "Altered")
			writeRenamed(t, dir, "%s%s", "both", "bo") // a broken original hides no whole copy
			writeRenamed(t, renamed, form, "file", "file")
			wantDrain(t, inbox, "both", "file", "folder")
			publish(t, r, "file", "folder")
			wantDrain(t, inbox)
		})
	}
}

func TestFolderRenamedWhileAReaderWaits(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r, inbox, dir := setup(t)
		keepTime := func() { must(t, os.Chtimes(r.Address(), time.Unix(1, 0), time.Unix(1, 0))) }
		keepTime()
		wantDrain(t, inbox)
		publish(t, r, "noticed at once")
		must(t, os.Rename(dir, dir+" 2"))
		wantDrain(t, inbox, "noticed at once")

		keepTime()
		wantDrain(t, inbox)
		publish(t, r, "noticed later")
		must(t, os.Rename(dir, dir+" 3"))
		keepTime()
		time.Sleep(rereadAfter)
		wantDrain(t, inbox, "noticed later")
	})
}

func TestUnfinishedFilesAreNotRead(t *testing.T) {
	t.Parallel()
	_, inbox, dir := setup(t)
	for _, form := range []string{".%s%s.tmp", ".syncthing.%s%s.tmp", "~syncthing~%s%s.tmp"} {
		writeRenamed(t, dir, form, "unfinished", "unfinished")
	}
	wantDrain(t, inbox)
}

func FuzzOriginalName(f *testing.F) {
	for _, form := range renamings {
		f.Add(fmt.Sprintf(form, strings.Repeat("0a", nameSize), envelopeSuffix))
	}
	f.Fuzz(func(t *testing.T, name string) {
		original := originalName(name)
		if original != "" && (originalName(original) != original || !strings.Contains(name, original[:2*nameSize])) {
			t.Fatalf("%q gives %q", name, original)
		}
	})
}
