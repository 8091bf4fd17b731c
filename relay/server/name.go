package server

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tutti/tutti/internal/base/atomicfile"
)

// A cluster knows its servers by their names. One that comes back under another
// is a further server, and soon those that remain are no majority.
const nameFile = "server-name"

// hostName is replaced by tests.
var hostName = os.Hostname

// lastingName returns the name that the store belongs to.
func (c Config) lastingName() (string, error) {
	path, given := filepath.Join(c.Dir, nameFile), c.Cluster.ServerName
	content, err := os.ReadFile(path)
	name := strings.TrimSpace(string(content))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return c.firstName()
	case err != nil:
		return "", err
	case !isName(name):
		return "", fmt.Errorf("%q must contain this server's name and nothing else", path)
	case given != "" && given != name:
		return "", fmt.Errorf("the store in %q belongs to the server %q, and would lose its place in the cluster as %q", c.Dir, name, given)
	}
	return name, nil
}

// firstName depends on the host, so that a server that has lost only its disk gets its place back.
func (c Config) firstName() (string, error) {
	host, _ := hostName() // the address alone may do
	name := cmp.Or(c.Cluster.ServerName, defaultName(host, c.Cluster.Listen))
	if !isName(name) {
		return "", fmt.Errorf("%q is no name for a server: it may have no spaces", name)
	}
	// A store without a name contains only the hashes of the cluster's names.
	peers, _ := os.ReadFile(filepath.Join(c.Dir, "jetstream", "$SYS", "_js_", "_meta_", "peers.idx")) // a new store has none
	if ids := parsePeers(peers); ids != nil && !slices.Contains(ids, peerID(name)) {
		return "", fmt.Errorf("the store in %q was made under another name than %q; give its server name once, which by default was %q with the old host's name for HOST. "+
			"If that is lost, move the store aside on every server of the cluster", c.Dir, name, defaultName("HOST", c.Cluster.Listen))
	}
	return name, nil
}

func defaultName(host, listen string) string {
	return strings.NewReplacer(".", "-", ":", "-", " ", "-").Replace(host + "-" + listen)
}

func isName(name string) bool { return name != "" && !strings.ContainsFunc(name, unicode.IsSpace) }

// saveName is for a server that has started: a name made from a mistaken address may be another server's.
func saveName(dir, name string) error {
	return atomicfile.Write(filepath.Join(dir, nameFile), []byte(name+"\n"), 0o600)
}

const peerIDSize = 8

// peerID is what NATS calls a server in its Raft groups.
func peerID(name string) string {
	const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	sum := sha256.Sum256([]byte(name))
	id := sum[:peerIDSize]
	for i, b := range id {
		id[i] = digits[int(b)%len(digits)]
	}
	return string(id)
}

// parsePeers reads a cluster's size, a count, and that many ids. It returns nil unless the cluster was complete.
func parsePeers(file []byte) (ids []string) {
	if len(file) < 8 {
		return nil
	}
	size, count, rest := binary.LittleEndian.Uint32(file), binary.LittleEndian.Uint32(file[4:]), file[8:]
	if count < size || uint64(count) > uint64(len(rest)/peerIDSize) {
		return nil
	}
	for id := range slices.Chunk(rest[:int(count)*peerIDSize], peerIDSize) {
		ids = append(ids, string(id))
	}
	return ids
}
