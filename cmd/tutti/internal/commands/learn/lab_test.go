package learn

import (
	"net"
	"strings"
	"testing"

	"github.com/tutti/tutti/cmd/tutti/internal/ui"
)

func TestOnlyTheDefaultLabPortFallsBack(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = taken.Close() }()
	var stderr strings.Builder
	u := &ui.UI{Stderr: &stderr}
	if _, err := listenForLab(u, taken.Addr().String(), true); err == nil || ui.AsFailure(err).Class != ui.Local {
		t.Errorf("a chosen port that is taken: %v", err)
	}
	free, err := listenForLab(u, taken.Addr().String(), false)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = free.Close() }()
	if !free.Addr().(*net.TCPAddr).IP.IsLoopback() || !strings.Contains(stderr.String(), "is taken") {
		t.Errorf("at %s, saying %q", free.Addr(), &stderr)
	}
}

// Nothing listens here: the addresses are only printed.
func TestTheLabWarnsOffLoopback(t *testing.T) {
	for ip, want := range map[string]struct {
		url   string
		warns bool
	}{
		"127.0.0.1": {"http://127.0.0.1:81/", false},
		"::1":       {"http://[::1]:81/", false},
		"::":        {"http://127.0.0.1:81/", true},
		"192.0.2.1": {"http://192.0.2.1:81/", true},
	} {
		var stdout, stderr strings.Builder
		announceLab(&ui.UI{Stdout: &stdout, Stderr: &stderr}, &net.TCPAddr{IP: net.ParseIP(ip), Port: 81})
		if !strings.Contains(stdout.String(), want.url) || strings.Contains(stderr.String(), "not a loopback address") != want.warns {
			t.Errorf("%s: stdout %q, stderr %q", ip, &stdout, &stderr)
		}
	}
}
