package site

import (
	"encoding/json"
	"reflect"
	"testing"
	"testing/fstest"

	"github.com/tutti/tutti/internal/selfcheck/conformance/vectors"
	"github.com/tutti/tutti/lab/internal/site/archive"
)

func TestOnlyIntactVectorsOfThePagesSuitesAreBundled(t *testing.T) {
	right, sum := &fstest.MapFile{Data: []byte("right")}, digest([]byte("right"))
	var pinned []vectors.File
	for _, name := range []string{"bip327/intact.json", "bip327/altered.json", "bip340/absent.csv", "other/intact.csv"} {
		pinned = append(pinned, vectors.File{Name: name, Source: "at/" + name, SHA256: sum})
	}
	files := archive.Files{}
	absent, err := AddVectors(files, pinned, fstest.MapFS{"bip327/intact.json": right, "bip327/altered.json": {Data: []byte("wrong")}, "other/intact.csv": right})
	check(t, err)
	entry := func(name string, bundled bool) map[string]any {
		return map[string]any{"path": name, "url": vectors.Upstream + "/at/" + name, "sha256": sum, "bundled": bundled}
	}
	want := map[string][]map[string]any{"files": {entry("bip327/intact.json", true), entry("bip327/altered.json", false), entry("bip340/absent.csv", false)}}
	var got map[string][]map[string]any
	check(t, json.Unmarshal(files["vectors/manifest.json"], &got))
	if !reflect.DeepEqual(got, want) || len(files) != 2 || string(files["vectors/bip327/intact.json"]) != "right" || len(absent) != 2 {
		t.Errorf("files %s, absent %q", files, absent)
	}
}
