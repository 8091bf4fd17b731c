package site

import (
	"encoding/json"
	"io/fs"
	"path"

	"github.com/tutti/tutti/internal/selfcheck/conformance/vectors"
	"github.com/tutti/tutti/lab/internal/site/archive"
)

type vectorEntry struct {
	Path    string `json:"path"`
	URL     string `json:"url"`
	SHA256  string `json:"sha256"`
	Bundled bool   `json:"bundled"`
}

// AddVectors adds vectors/manifest.json, for the entries of pinned that the page
// runs, and each of those that local holds with the right sum. local may be nil.
// It returns the paths of the others.
func AddVectors(files archive.Files, pinned []vectors.File, local fs.FS) (absent []string, err error) {
	var entries []vectorEntry
	for _, file := range pinned {
		if suite := path.Dir(file.Name); file.Extracted || suite != "bip327" && suite != "bip340" {
			continue
		}
		var content []byte
		if local != nil {
			content, _ = fs.ReadFile(local, file.Name)
		}
		bundled := digest(content) == file.SHA256
		if bundled {
			files["vectors/"+file.Name] = content
		} else {
			absent = append(absent, file.Name)
		}
		entries = append(entries, vectorEntry{file.Name, vectors.Upstream + "/" + file.Source, file.SHA256, bundled})
	}
	files["vectors/manifest.json"], err = json.MarshalIndent(map[string]any{"files": entries}, "", "  ")
	return absent, err
}
