package relay

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"

	"github.com/tutti/tutti/relay/server"
)

func start(t testing.TB, config server.Config) *server.Server {
	t.Helper()
	if config.Listen == "" {
		config.Listen = "127.0.0.1:0"
	}
	s, err := server.Start(config)
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func startServer(t testing.TB) *server.Server { return start(t, server.Config{}) }

// startForeign runs a server as someone else might have configured it.
func startForeign(t *testing.T, options natsserver.Options) string {
	options.Host, options.Port, options.NoSigs, options.StoreDir = "127.0.0.1", -1, true, t.TempDir()
	s, err := natsserver.NewServer(&options)
	must(t, err)
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("the server did not start")
	}
	return s.ClientURL()
}

func connect(t testing.TB, address string, options NATSOptions) *natsRelay {
	t.Helper()
	r, err := OpenNATS(address, options)
	must(t, err)
	t.Cleanup(func() { must(t, r.Close()) })
	return r.(*natsRelay)
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for began := time.Now(); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// hear listens on the zero topic, and returns the function that waits for the next message.
func hear(t testing.TB, r Live) func() []byte {
	messages := make(chan []byte, 1<<12)
	stop, err := r.Listen(Topic{}, func(message []byte) { messages <- message })
	must(t, err)
	t.Cleanup(stop)
	return func() []byte {
		t.Helper()
		select {
		case message := <-messages:
			return message
		case <-time.After(time.Minute):
			t.Fatal("no message came")
			return nil
		}
	}
}

func lastSequence(t *testing.T, r *natsRelay) uint64 {
	info, err := r.streamInfo(t.Context())
	must(t, err)
	return info.State.Last
}

// selfSigned writes a certificate for loopback that is its own authority.
func selfSigned(t *testing.T) (certFile, keyFile string) {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}},
		IsCA: true, BasicConstraintsValid: true,
	}
	certificate, err := x509.CreateCertificate(nil, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	write := func(kind string, der []byte) string {
		file := filepath.Join(t.TempDir(), "pem")
		must(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return file
	}
	return write("CERTIFICATE", certificate), write("PRIVATE KEY", key)
}
