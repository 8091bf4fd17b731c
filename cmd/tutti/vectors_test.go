package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/selfcheck/conformance/vectors"
)

func useEmptyCache(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, home)
	}
	t.Setenv("TUTTI_VECTORS", "")
	t.Chdir(home)
}

func TestFetchedVectorsPass(t *testing.T) {
	official, err := vectors.Locate()
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	if official, err = filepath.Abs(official); err != nil {
		t.Fatal(err)
	}
	files := http.NewServeMux()
	for _, file := range append(vectors.Manifest(), vectors.WalletManifest()...) {
		files.HandleFunc("/"+file.Source, func(w http.ResponseWriter, r *http.Request) {
			http.ServeFile(w, r, filepath.Join(official, file.Name))
		})
	}
	mirror := httptest.NewServer(files)
	defer mirror.Close()
	useEmptyCache(t)

	if code, _, stderr := runInProcess(t.Context(), nil, "vectors", "fetch", "--mirror", mirror.URL); code != 0 {
		t.Fatalf("fetch: exit %d, %s", code, stderr)
	}
	code, stdout, stderr := runInProcess(t.Context(), nil, "vectors", "run", "--json")
	for _, want := range []string{`"bip340","passed":19`, `"bip327","passed":56`, `"bip328","passed":3`, `"bip341","passed":14`, `"schnorr-2018","passed":[1-9]\d*`} {
		if code != 0 || strings.Contains(stderr, "Absent") || !regexp.MustCompile(`{"event":"suite","name":`+want+`,"failed":0,`).MatchString(stdout) {
			t.Errorf("want %s; exit %d, %s%s", want, code, stdout, stderr)
		}
	}
}

func TestAWrongMirrorLeavesNoVectors(t *testing.T) {
	mirror := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer mirror.Close()
	useEmptyCache(t)

	if code, _, stderr := runInProcess(t.Context(), nil, "vectors", "fetch", "--mirror", mirror.URL); code != 5 || !strings.Contains(stderr, "SHA-256") {
		t.Errorf("fetch: exit %d, %s", code, stderr)
	}
	if code, _, stderr := runInProcess(t.Context(), nil, "vectors", "run"); code != 2 || !strings.Contains(stderr, "tutti vectors fetch") {
		t.Errorf("run: exit %d, %s", code, stderr)
	}
}
