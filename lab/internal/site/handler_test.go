package site

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/tutti/tutti/lab/internal/site/archive"
)

const (
	module     = "lesson1-0123456789abcdef.wasm"
	wantPolicy = "default-src 'none'; script-src 'self'; frame-ancestors 'none'"
)

func smallSite() archive.Files {
	return archive.Files{
		page: []byte(`<!-- <meta http-equiv="Content-Security-Policy" content="default-src *"> -->
<meta name="description" content="A lab">
<meta
  content="default-src &#39;none&#39;;
    script-src 'self';"
  http-equiv="Content-Security-Policy">`),
		"main.js":               []byte("main()"),
		"main.css":              []byte("p{}"),
		"icon.svg":              []byte("<svg/>"),
		"vectors/manifest.json": []byte("{}"),
		module:                  bytes.Repeat([]byte("\x00asm"), 1000),
	}
}

// ask also checks the headers that every response must have.
func ask(t *testing.T, method, target string, header ...string) *httptest.ResponseRecorder {
	t.Helper()
	h, err := NewHandler(smallSite())
	if err != nil {
		t.Fatal(err)
	}
	request, response := httptest.NewRequest(method, target, nil), httptest.NewRecorder()
	if header != nil {
		request.Header.Set(header[0], header[1])
	}
	h.ServeHTTP(response, request)
	if got := response.Header(); got.Get("Content-Security-Policy") != wantPolicy || got.Get("X-Content-Type-Options") != "nosniff" {
		t.Errorf("%s %s: headers %v", method, target, got)
	}
	return response
}

func TestFilesHaveTheirTypesAndCaching(t *testing.T) {
	for target, want := range map[string]struct{ name, mediaType, caching string }{
		"/?from=readme":          {page, "text/html; charset=utf-8", "no-cache"},
		"/index.html":            {page, "text/html; charset=utf-8", "no-cache"},
		"/main.js":               {"main.js", "text/javascript; charset=utf-8", "no-cache"},
		"/main.css":              {"main.css", "text/css; charset=utf-8", "no-cache"},
		"/icon.svg":              {"icon.svg", "image/svg+xml", "no-cache"},
		"/vectors/manifest.json": {"vectors/manifest.json", "application/json", "no-cache"},
		"/" + module:             {module, "application/wasm", "public, max-age=31536000, immutable"},
	} {
		got, content := ask(t, http.MethodGet, target), smallSite()[want.name]
		if got.Code != http.StatusOK || !bytes.Equal(got.Body.Bytes(), content) ||
			got.Header().Get("Content-Type") != want.mediaType || got.Header().Get("Cache-Control") != want.caching {
			t.Errorf("GET %s: %d %v", target, got.Code, got.Header())
		}
		head := ask(t, http.MethodHead, target)
		if head.Code != http.StatusOK || head.Body.Len() != 0 || head.Header().Get("Content-Length") != strconv.Itoa(len(content)) {
			t.Errorf("HEAD %s: %d %v", target, head.Code, head.Header())
		}
	}
}

func TestNothingElseIsServed(t *testing.T) {
	for _, target := range []string{"/vectors", "/vectors/", "/handler.go", "/../site/handler.go", "/%2e%2e/main.js", "/vectors/../main.js", "//main.js", "/main.js%00"} {
		if got := ask(t, http.MethodGet, target); got.Code != http.StatusNotFound {
			t.Errorf("%s: %d", target, got.Code)
		}
	}
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodDelete, http.MethodOptions} {
		if got := ask(t, method, "/"); got.Code != http.StatusMethodNotAllowed || got.Header().Get("Allow") != "GET, HEAD" {
			t.Errorf("%s: %d %v", method, got.Code, got.Header())
		}
	}
}

func TestLargeFilesAreCompressedOnRequest(t *testing.T) {
	for offer, want := range map[string]bool{"gzip": true, "br, GZIP; q=0.5": true, "gzip;q=0": false, "br": false, "": false} {
		got := ask(t, http.MethodGet, "/"+module, "Accept-Encoding", offer)
		if (got.Header().Get("Content-Encoding") == "gzip") != want || got.Header().Get("Vary") != "Accept-Encoding" {
			t.Fatalf("%q: %v", offer, got.Header())
		}
		if !want {
			continue
		}
		r, err := gzip.NewReader(got.Body)
		if err != nil {
			t.Fatal(err)
		}
		if content, err := io.ReadAll(r); err != nil || !bytes.Equal(content, smallSite()[module]) {
			t.Errorf("%q: the content changed (%v)", offer, err)
		}
	}
	if got := ask(t, http.MethodGet, "/main.js", "Accept-Encoding", "gzip"); got.Body.String() != "main()" {
		t.Errorf("a small file came as %q", got.Body)
	}
}

func TestOnlyAnUnchangedFileIsNotSentAgain(t *testing.T) {
	tag := ask(t, http.MethodGet, "/main.js").Header().Get("ETag")
	for target, want := range map[string]int{"/main.js": http.StatusNotModified, "/main.css": http.StatusOK} {
		if got := ask(t, http.MethodGet, target, "If-None-Match", tag); got.Code != want {
			t.Errorf("%s: %d", target, got.Code)
		}
	}
}

func TestAPageWithoutAPolicyIsRefused(t *testing.T) {
	for _, content := range []string{"", `<meta name="a" content="b">`, `<meta http-equiv="Content-Security-Policy" content=" ">`} {
		if _, err := NewHandler(archive.Files{page: []byte(content)}); err == nil {
			t.Errorf("%q was accepted", content)
		}
	}
}
