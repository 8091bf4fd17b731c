package server

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/testkit/freeport"
	"github.com/tutti/tutti/relay"
)

func TestClusterMovesToOtherHosts(t *testing.T) {
	sweep.Slow(t)
	routes, dirs := []string{freeport.Address(t).String(), freeport.Address(t).String(), freeport.Address(t).String()}, []string{t.TempDir(), t.TempDir(), t.TempDir()}
	config := func(i int) Config { return Config{Dir: dirs[i], Cluster: Cluster{Listen: routes[i], Routes: routes}} }
	run := func(hosts string, use func(relay.Relay)) {
		var urls []string
		for i := range dirs {
			onHost(t, fmt.Sprint(hosts, i))
			s := start(t, config(i))
			defer s.Close()
			urls = append(urls, s.URL())
		}
		use(member(t, strings.Join(urls, ","), relay.NATSOptions{MaxBytes: 4096}))
	}
	run("old", func(r relay.Relay) { must(t, publish(t, r, "before")) })

	// NATS's own record of the cluster is enough to tell whether a name is the right one.
	saved := filepath.Join(dirs[2], nameFile)
	must(t, os.Rename(saved, saved+".aside"))
	must(t, config(2).Check())
	if onHost(t, "new"); config(2).Check() == nil {
		t.Fatal("a store was about to lose its name")
	}
	must(t, os.Rename(saved+".aside", saved))

	run("new", func(r relay.Relay) {
		_, err := Enlarge(t.Context(), dirs[0], 1<<20) // before there is a leader
		must(t, err)
		if _, err := Enlarge(t.Context(), dirs[0], 1<<60); err == nil || !strings.Contains(err.Error(), "disk") {
			t.Error(err)
		}
		wantStored(t, r, "before")
		large := strings.Repeat("x", 5000)
		_, err = Purge(t.Context(), dirs[1], time.Now())
		must(t, err)
		must(t, publish(t, r, large))
		wantStored(t, r, large)
	})
}
