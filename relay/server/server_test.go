package server

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/relay"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, config Config) *Server {
	t.Helper()
	config.Listen = "127.0.0.1:0"
	s, err := Start(config)
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

// Check opens no socket, so these addresses are never used.
func TestCheck(t *testing.T) {
	t.Parallel()
	cluster := func(listen, route string) Config {
		return Config{Dir: "store", Cluster: Cluster{Listen: listen, Routes: []string{route}, Secret: "s"}}
	}
	insecure := func(c Config, secret string) Config {
		c.Insecure, c.Cluster.Secret, c.Token = true, secret, "t"
		return c
	}
	for name, c := range map[string]struct {
		config Config
		want   error
	}{
		"default":             {Config{}, nil},
		"IPv6 loopback":       {Config{Listen: "[::1]:0"}, nil},
		"every interface":     {Config{Listen: ":0"}, ErrExposed},
		"token without TLS":   {Config{Listen: "0.0.0.0:0", Token: "t"}, ErrExposed},
		"insecure":            {Config{Listen: "0.0.0.0:0", Insecure: true}, nil},
		"no port":             {Config{Listen: "127.0.0.1"}, ErrConfig},
		"authority alone":     {Config{CAFile: "ca.pem"}, ErrConfig},
		"certificate alone":   {Config{CertFile: "cert.pem"}, ErrConfig},
		"routes alone":        {Config{Cluster: Cluster{Routes: []string{"127.0.0.1:1"}}}, ErrConfig},
		"local cluster":       {cluster("127.0.0.1:1", "127.0.0.1:2"), nil},
		"exposed cluster":     {cluster("0.0.0.0:1", "127.0.0.1:2"), ErrExposed},
		"route in the clear":  {cluster("127.0.0.1:1", "relay.invalid:2"), ErrExposed},
		"like loopback":       {cluster("127.0.0.1:1", "localhost.invalid:2"), ErrExposed},
		"insecure cluster":    {insecure(cluster("0.0.0.0:1", "relay.invalid:2"), ""), nil},
		"secret to a route":   {insecure(cluster("127.0.0.1:1", "relay.invalid:2"), "s"), ErrConfig},
		"secret to anyone":    {insecure(cluster("0.0.0.0:1", "127.0.0.1:2"), "s"), ErrConfig},
		"token as the secret": {insecure(cluster("127.0.0.1:1", "127.0.0.1:2"), "t"), ErrConfig},
		"password in a route": {cluster("127.0.0.1:1", "me:hunter2@127.0.0.1:2"), ErrConfig},
	} {
		if err := c.config.Check(); !errors.Is(err, c.want) || err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestLocalhostIsNotLookedUp(t *testing.T) {
	t.Parallel()
	o, err := Config{Listen: "localhost:1", Dir: "store", Cluster: Cluster{Listen: "localhost:2", Routes: []string{"localhost:3"}, Secret: "s"}}.options()
	if err != nil || o.Host != "127.0.0.1" || o.Cluster.Host != "127.0.0.1" || o.Routes[0].Host != "127.0.0.1:3" {
		t.Fatal(err, o.Host, o.Cluster.Host, o.Routes)
	}
}

func TestPortAndFolderServeOneServer(t *testing.T) {
	t.Parallel()
	config := Config{Listen: "127.0.0.1:0", Dir: t.TempDir()}
	s, err := Start(config)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for want, second := range map[string]Config{"another relay": config, "listening": {Listen: strings.TrimPrefix(s.URL(), "nats://")}} {
		if _, err := Start(second); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestStalledClientIsKeptAndDoesNotDelayClose(t *testing.T) {
	t.Parallel()
	s := start(t, Config{})
	stalled, err := net.Dial("tcp", strings.TrimPrefix(s.URL(), "nats://"))
	must(t, err)
	defer func() { _ = stalled.Close() }()
	const size = 1 << 20
	_, err = io.WriteString(stalled, "CONNECT {}\r\nSUB tutti.live.a 1\r\n"+strings.Repeat(fmt.Sprintf("PUB tutti.live.a %d\r\n%s\r\n", size, make([]byte, size)), 16))
	must(t, err)
	state, err := s.nats.Varz(nil)
	must(t, err)
	if atOneMegabit := relay.MaxEnvelopeSize * 8 * time.Microsecond; state.WriteDeadline < atOneMegabit {
		t.Errorf("a slow listener is dropped after %v", state.WriteDeadline)
	}
	closed := make(chan struct{})
	go func() { s.Close(); close(closed) }()
	select {
	case <-closed:
	case <-time.After(time.Minute):
		t.Fatal("Close waits for the client")
	}
}

func TestLogHasNoSecret(t *testing.T) {
	t.Parallel()
	var lines bytes.Buffer
	log := newLogger(Config{Token: "hunter2", Cluster: Cluster{Secret: "hunter/3"}, Log: slog.New(slog.NewTextHandler(&lines, nil))})
	log.Errorf("%s, %s, %s", "hunter2", "hunter/3", "hunter%2F3")
	if strings.Count(lines.String(), "[secret]") != 3 {
		t.Fatal(lines.String())
	}
}
