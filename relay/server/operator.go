package server

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	client "github.com/nats-io/nats.go"

	"github.com/tutti/tutti/internal/base/atomicfile"
)

// The operator is whoever can read this file in a running server's folder. It
// contains a loopback port and a token, which need neither TLS nor a member's credentials.
const (
	operatorFile   = "operator"
	operatorFormat = "%d %s\n"
	operatorWait   = 5 * time.Second
)

// ErrNotRunning is the answer to operating on a folder that no server is using.
var ErrNotRunning = errors.New("no relay is running")

// admitOperator serves the operator's port until stop.
func (s *Server) admitOperator(dir, token string) (stop func(), err error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, operatorFile)
	if err := atomicfile.Write(path, fmt.Appendf(nil, operatorFormat, listener.Addr().(*net.TCPAddr).Port, token), 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	go func() {
		for {
			if conn, err := listener.Accept(); err == nil {
				go s.serveOperator(conn, token)
			} else if errors.Is(err, net.ErrClosed) {
				return
			} else {
				time.Sleep(time.Second) // out of file descriptors, most likely
			}
		}
	}()
	return func() { _, _ = os.Remove(path), listener.Close() }, nil
}

// serveOperator wants the token first, or this port would let in members who have no certificate.
func (s *Server) serveOperator(conn net.Conn, token string) {
	defer func() { _ = conn.Close() }()
	offered := make([]byte, len(token))
	_ = conn.SetDeadline(time.Now().Add(operatorWait)) // the read fails too
	if _, err := io.ReadFull(conn, offered); err != nil || !sameSecret(string(offered), token) || conn.SetDeadline(time.Time{}) != nil {
		return
	}
	inner, err := s.nats.InProcessConn()
	if err != nil {
		return
	}
	go func() { _, _ = io.Copy(inner, conn); _ = inner.Close() }()
	_, _ = io.Copy(conn, inner)
}

type operatorDialer struct{ token string }

func (d operatorDialer) Dial(network, address string) (net.Conn, error) {
	conn, err := net.DialTimeout(network, address, operatorWait)
	if err != nil {
		return nil, err
	}
	_, _ = io.WriteString(conn, d.token) // the greeting fails too
	return conn, nil
}

func parseOperatorFile(content []byte) (port uint16, token string, ok bool) {
	_, err := fmt.Sscanf(string(content), operatorFormat, &port, &token)
	return port, token, err == nil && port != 0 && fmt.Sprintf(operatorFormat, port, token) == string(content)
}

func connectAsOperator(dir string) (*client.Conn, error) {
	path := filepath.Join(dir, operatorFile)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w in %q", ErrNotRunning, dir)
	} else if err != nil {
		return nil, err
	}
	port, token, ok := parseOperatorFile(content)
	if !ok {
		return nil, fmt.Errorf("%q is damaged; restarting the relay writes it anew", path)
	}
	conn, err := client.Connect(fmt.Sprintf("nats://127.0.0.1:%d", port), client.Token(token), client.SetCustomDialer(operatorDialer{token}),
		client.Timeout(operatorWait), client.NoReconnect(), client.IgnoreDiscoveredServers())
	if err != nil {
		return nil, fmt.Errorf("%w in %q: %w", ErrNotRunning, dir, err)
	}
	return conn, nil
}
