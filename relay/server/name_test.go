package server

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/testkit/freeport"
)

// onHost is for tests that are not parallel.
func onHost(t *testing.T, name string) {
	hostName = func() (string, error) { return name, nil }
	t.Cleanup(func() { hostName = os.Hostname })
}

func inCluster(t *testing.T) Config {
	return Config{Listen: "127.0.0.1:0", Dir: t.TempDir(), Cluster: Cluster{Listen: "127.0.0.1:0", Routes: []string{freeport.Address(t).String()}}}
}

// nameOnStart returns the name that NATS has, and its id for it.
func nameOnStart(t *testing.T, config Config) (name, id string) {
	s := start(t, config)
	defer s.Close()
	return s.nats.Name(), s.nats.Node()
}

func TestNameStaysWithTheStore(t *testing.T) {
	config := inCluster(t)
	for _, host := range []string{"first", "second"} {
		onHost(t, host)
		if name, _ := nameOnStart(t, config); name != "first-127-0-0-1-0" {
			t.Fatalf("on %s it is %q", host, name)
		}
	}
	config.Cluster.ServerName = "other"
	if _, err := Start(config); !errors.Is(err, ErrConfig) || !strings.Contains(err.Error(), "first-127-0-0-1-0") {
		t.Fatal(err)
	}
	config.Cluster.ServerName = ""
	must(t, os.WriteFile(filepath.Join(config.Dir, nameFile), nil, 0o600))
	if _, err := Start(config); !errors.Is(err, ErrConfig) {
		t.Fatal(err)
	}
}

func TestFailedStartSavesNoName(t *testing.T) {
	first, second := inCluster(t), inCluster(t)
	first.Cluster.Listen = freeport.Address(t).String()
	taken := start(t, first).nats.Name()
	second.Cluster.Listen = first.Cluster.Listen
	if s, err := Start(second); err == nil {
		s.Close()
		t.Fatal("two servers share a port")
	}
	second.Cluster.Listen = freeport.Address(t).String()
	if name, _ := nameOnStart(t, second); name == taken {
		t.Fatalf("both servers are %q", name)
	}
}

func peersFile(size int, ids ...string) []byte {
	file := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, uint32(size)), uint32(len(ids)))
	return append(append(file, strings.Join(ids, "")...), 0, 0)
}

func TestStoreWithoutANameOpensOnlyUnderItsOwn(t *testing.T) {
	config := inCluster(t)
	onHost(t, "old")
	name, id := nameOnStart(t, config)
	peers := filepath.Join(config.Dir, "jetstream", "$SYS", "_js_", "_meta_", "peers.idx")
	_, err := os.Stat(peers)
	must(t, errors.Join(err, os.Remove(filepath.Join(config.Dir, nameFile))))

	must(t, os.WriteFile(peers, peersFile(3, "AAAAAAAA"), 0o600))
	must(t, config.Check()) // a cluster that never formed has no place to lose
	must(t, os.WriteFile(peers, peersFile(3, "AAAAAAAA", id, "BBBBBBBB"), 0o600))
	must(t, config.Check())
	onHost(t, "new")
	if _, err := Start(config); !errors.Is(err, ErrConfig) || !strings.Contains(err.Error(), "HOST-127-0-0-1-0") {
		t.Fatal(err)
	}
	for _, config.Cluster.ServerName = range []string{name, ""} {
		if got, _ := nameOnStart(t, config); got != name {
			t.Fatalf("%q became %q", name, got)
		}
	}
}

func FuzzParsePeers(f *testing.F) {
	f.Add(peersFile(2, "AAAAAAAA", "BBBBBBBB"))
	f.Add(peersFile(1, "short"))
	f.Fuzz(func(t *testing.T, file []byte) {
		if ids := parsePeers(file); ids != nil && !strings.HasPrefix(string(file[8:]), strings.Join(ids, "")) {
			t.Fatalf("%q gives %q", file, ids)
		}
	})
}
