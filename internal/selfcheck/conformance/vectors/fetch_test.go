package vectors

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

// sampleFiles each contain their own path on the server.
func sampleFiles() []File {
	files := []File{
		{Name: "one/a.csv", Source: "owner/repo/commit/a.csv"},
		{Name: "two/b.json", Source: "owner/repo/commit/b.json"},
		{Name: "two/c.json", Source: "owner/repo/commit/c.js", Extracted: true},
	}
	for i := range files {
		files[i].SHA256 = fmt.Sprintf("%x", sha256.Sum256([]byte("/mirror/"+files[i].Source)))
	}
	return files
}

// mirror serves sampleFiles on the loopback interface. second, unless nil,
// answers for the second of them.
func mirror(t *testing.T, second http.HandlerFunc) (baseURL string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".js") {
			t.Error("an extracted file was requested")
		}
		if second != nil && strings.HasSuffix(r.URL.Path, "b.json") {
			second(w, r)
			return
		}
		fmt.Fprint(w, r.URL.Path)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/mirror/"
}

func wantFiles(t *testing.T, dir string, files ...File) {
	t.Helper()
	got, want := map[string]string{}, map[string]string{}
	for _, file := range files {
		want[file.Name] = "/mirror/" + file.Source
	}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(os.DirFS(dir), name)
		got[name] = string(data)
		return err
	})
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("the folder holds %v (%v), want %v", got, err, want)
	}
}

func TestFetchDownloadsOnlyWhatIsMissingOrDamaged(t *testing.T) {
	files, dir, base := sampleFiles(), t.TempDir(), mirror(t, nil)
	fetchExactly := func(want ...string) {
		t.Helper()
		if written, err := fetch(t.Context(), files, base, dir); err != nil || !slices.Equal(written, want) {
			t.Fatalf("wrote %v (%v), want %v", written, err, want)
		}
		wantFiles(t, dir, files[:2]...)
	}
	fetchExactly(files[0].Name, files[1].Name)
	fetchExactly()
	writeFile(t, files[1].pathIn(dir), "damaged")
	fetchExactly(files[1].Name)
}

func TestConcurrentFetchesAllSucceed(t *testing.T) {
	files, dir, base := sampleFiles(), t.TempDir(), mirror(t, nil)
	var fetches sync.WaitGroup
	for range 4 {
		fetches.Go(func() {
			if _, err := fetch(t.Context(), files, base, dir); err != nil {
				t.Error(err)
			}
		})
	}
	fetches.Wait()
	wantFiles(t, dir, files[:2]...)
}

func TestFailedFetchNamesTheFileAndWritesNothing(t *testing.T) {
	stalled, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	tests := []struct {
		ctx   context.Context
		want  string
		serve http.HandlerFunc
	}{
		{t.Context(), ErrChecksum.Error(), func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "other") }},
		{t.Context(), ErrTooLarge.Error(), func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, strings.Repeat("x", maxFileSize+1))
		}},
		{t.Context(), "404 Not Found", http.NotFound},
		{t.Context(), io.ErrUnexpectedEOF.Error(), func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "cut short")
		}},
		{stalled, context.Canceled.Error(), func(_ http.ResponseWriter, r *http.Request) {
			giveUp()
			<-r.Context().Done()
		}},
	}
	for _, test := range tests {
		dir := t.TempDir()
		_, err := fetch(test.ctx, sampleFiles(), mirror(t, test.serve), dir)
		if err == nil || !strings.Contains(err.Error(), test.want) || !strings.Contains(err.Error(), "two/b.json") {
			t.Errorf("got %v, want %s", err, test.want)
		}
		wantFiles(t, dir)
	}
}

func TestFetchChecksTheRealManifestsSums(t *testing.T) {
	if _, err := Fetch(t.Context(), mirror(t, nil), t.TempDir()); !errors.Is(err, ErrChecksum) {
		t.Errorf("got %v", err)
	}
}

func TestFetchRefusesBadArguments(t *testing.T) {
	for _, base := range []string{"", "mirror", "http://", "%"} {
		if _, err := Fetch(t.Context(), base, t.TempDir()); err == nil || !strings.Contains(err.Error(), "not an http") {
			t.Errorf("base %q: %v", base, err)
		}
	}
	if _, err := Fetch(t.Context(), mirror(t, nil), ""); err == nil || !strings.Contains(err.Error(), "no folder") {
		t.Errorf("no folder: %v", err)
	}
}
