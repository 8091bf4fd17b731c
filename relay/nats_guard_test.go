package relay

import (
	"bufio"
	"io"
	"net"
	"strings"
	"testing"
	"time"
)

// The library would panic on the first of these, and keep all of the second.
func TestAServerCannotClaimMemory(t *testing.T) {
	t.Parallel()
	for name, sent := range map[string]string{
		"huge message":   "MSG a 1 999999999999999999\r\nx",
		"huge, headers":  "hmsg a 1 0 999999999999999999\r\nx",
		"endless line":   "INFO " + strings.Repeat("x", 1<<20),
		"after an error": "-ERR \nMSG a 1 99\r\nMSG a 1 999999999999999999\r\nx",
	} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		left := make(chan struct{})
		go func() {
			defer close(left)
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			defer func() { _ = conn.Close() }()
			_, _ = io.WriteString(conn, `INFO {"max_payload":1048576,"headers":true}`+"\r\n")
			for lines := bufio.NewScanner(conn); lines.Scan(); {
				if lines.Text() == "PING" {
					_, _ = io.WriteString(conn, "PONG\r\n")
				} else if strings.HasPrefix(lines.Text(), "PUB") {
					_, _ = io.WriteString(conn, sent)
				}
			}
		}()
		r := connect(t, "nats://"+listener.Addr().String(), NATSOptions{})
		must(t, r.Send(Topic{}, nil))
		select {
		case <-left:
		case <-time.After(silenceAllowed * 3 / 4): // before silence would end it
			t.Errorf("%s: the connection stays open", name)
		}
		must(t, r.Close())
		must(t, listener.Close())
	}
}

func TestTheGuardFindsMessagesAcrossReads(t *testing.T) {
	t.Parallel()
	const claim = "MSG a 1 999999999999\r\n" // harmless inside a payload
	for sent, want := range map[string]bool{
		"PING\r\nMSG a 1 0\r\n\r\nHMSG a 1 b 0 22\r\n" + claim + "\r\n+OK\r\n": true,
		"MSG a 1 0\r\n\r\n" + claim: false,
		"MSG a 1 1\r\nxy\r\n":       false,
		"MSG a 1 99999\r 9\r\n":     false,
	} {
		for cut := range len(sent) {
			g := new(guard)
			if got := g.admit([]byte(sent[:cut])) && g.admit([]byte(sent[cut:])); got != want {
				t.Errorf("%q, cut at %d: %v", sent, cut, got)
			}
		}
	}
}
