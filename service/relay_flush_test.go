package service

import (
	"log/slog"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/tutti/tutti/relay"
	"github.com/tutti/tutti/relay/server"
)

// A gate is a loopback proxy that connects nobody until it is opened.
func gate(t *testing.T, to string) (url string, open func()) {
	front := sure(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = front.Close() })
	return "nats://" + front.Addr().String(), sync.OnceFunc(func() {
		go func() {
			for client, err := front.Accept(); err == nil; client, err = front.Accept() {
				if back, err := net.Dial("tcp", to); err == nil {
					go func() { _, _ = back.(*net.TCPConn).ReadFrom(client); _ = back.Close() }()
					go func() { _, _ = client.(*net.TCPConn).ReadFrom(back); _ = client.Close() }()
				}
			}
		}()
	})
}

func TestAFlushLeavesNothingToBeSentLater(t *testing.T) {
	t.Parallel()
	hosted := sure(server.Start(server.Config{Listen: "127.0.0.1:0", Dir: t.TempDir()}))
	defer hosted.Close()
	url, open := gate(t, hosted.URL()[len("nats://"):])
	opened := 0
	r := sure(openFlushable(func() (relay.Live, error) {
		opened++
		return relay.OpenNATS(url, relay.NATSOptions{Patient: true})
	}, slog.New(slog.DiscardHandler)))
	defer func() { _ = r.Close() }()
	heard := make(chan string, 8)
	defer sure(r.Listen(relay.Topic{}, func(message []byte) { heard <- string(message) }))()
	send := func(message string) {
		if err := r.Send(relay.Topic{}, []byte(message)); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(want string) {
		t.Helper()
		select {
		case got := <-heard:
			if got != want {
				t.Fatalf("heard %q, want %q", got, want)
			}
		case <-time.After(time.Minute):
			t.Fatalf("%q does not arrive", want)
		}
	}

	send("queued in an outage")
	r.flush(time.Minute)
	open()
	send("later")
	expect("later")

	send("sent while connected")
	r.flush(time.Minute)
	expect("sent while connected")
	if opened != 2 {
		t.Errorf("%d connections were opened", opened)
	}
}
