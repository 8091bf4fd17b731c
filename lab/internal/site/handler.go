// Package site serves and exports the lab's files. Its subfolders find the
// source, build the files and cache them.
package site

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"html"
	"net/http"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/tutti/tutti/lab/internal/site/archive"
)

const (
	page = "index.html"
	// gzipFrom is about one packet: below it, compressing saves no time.
	gzipFrom = 1400
)

// mediaTypes replaces the system's table, which on Windows can call scripts plain text.
var mediaTypes = map[string]string{
	".css":  "text/css; charset=utf-8",
	".csv":  "text/csv; charset=utf-8",
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".json": "application/json",
	".svg":  "image/svg+xml",
	".wasm": "application/wasm",
}

var hashedName = regexp.MustCompile(`-[0-9a-f]{16}\.\w+$`)

type handler struct {
	policy    string
	resources map[string]resource // by URL path; a request never reaches the disk
}

type resource struct {
	content                 []byte
	gzipped                 func() []byte
	mediaType, caching, tag string
}

// NewHandler serves exactly these files, under the policy that index.html declares.
func NewHandler(files archive.Files) (http.Handler, error) {
	policy, err := policyHeader(files[page])
	if err != nil {
		return nil, err
	}
	h := handler{policy, map[string]resource{}}
	for name, content := range files {
		h.resources["/"+name] = newResource(name, content)
	}
	h.resources["/"] = h.resources["/"+page]
	return h, nil
}

func newResource(name string, content []byte) resource {
	r := resource{
		content:   content,
		gzipped:   sync.OnceValue(func() []byte { return compress(content) }),
		mediaType: cmp.Or(mediaTypes[path.Ext(name)], "application/octet-stream"),
		caching:   "no-cache",
		tag:       `"` + digest(content) + `"`,
	}
	if hashedName.MatchString(name) {
		r.caching = "public, max-age=31536000, immutable"
	}
	return r
}

func (h handler) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", h.policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	if request.Method != http.MethodGet && request.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "the lab serves static files only", http.StatusMethodNotAllowed)
		return
	}
	r, ok := h.resources[request.URL.Path]
	if !ok {
		http.NotFound(w, request)
		return
	}
	header.Set("Cache-Control", r.caching)
	header.Set("Vary", "Accept-Encoding")
	header.Set("ETag", "W/"+r.tag) // weak, as it stands for both encodings
	if strings.Contains(request.Header.Get("If-None-Match"), r.tag) {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	body := r.content
	if len(body) >= gzipFrom && acceptsGzip(request) {
		body = r.gzipped()
		header.Set("Content-Encoding", "gzip")
	}
	header.Set("Content-Type", r.mediaType)
	header.Set("Content-Length", strconv.Itoa(len(body)))
	if request.Method == http.MethodGet {
		_, _ = w.Write(body)
	}
}

func acceptsGzip(request *http.Request) bool {
	offers := strings.ToLower(strings.ReplaceAll(request.Header.Get("Accept-Encoding"), " ", ""))
	for offer := range strings.SplitSeq(offers, ",") {
		if coding, quality, weighted := strings.Cut(offer, ";q="); coding == "gzip" {
			weight, _ := strconv.ParseFloat(quality, 64)
			return !weighted || weight > 0
		}
	}
	return false
}

func compress(content []byte) []byte {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, _ = w.Write(content) // writing to memory cannot fail
	_ = w.Close()
	return compressed.Bytes()
}

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

var (
	htmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)
	policyTag   = regexp.MustCompile(`(?i)<meta\s[^>]*http-equiv="Content-Security-Policy"[^>]*>`)
	contentAttr = regexp.MustCompile(`(?i)\scontent="([^"]*)"`)
)

// policyHeader repeats the page's content security policy, since a worker takes
// its own from headers only, and adds what a meta tag cannot say.
func policyHeader(page []byte) (string, error) {
	var policy string
	if content := contentAttr.FindSubmatch(policyTag.Find(htmlComment.ReplaceAll(page, nil))); content != nil {
		policy = strings.Trim(strings.Join(strings.Fields(html.UnescapeString(string(content[1]))), " "), "; ")
	}
	if policy == "" {
		return "", errors.New("the lab has no index.html with a content security policy in a meta tag")
	}
	return policy + "; frame-ancestors 'none'", nil
}
