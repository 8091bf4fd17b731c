package connlimit

import (
	"bufio"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const (
	bound  = 8
	health = "GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n"
)

// A site is a server with no timeouts, so that only the bound ever closes a connection.
type site struct {
	*testing.T
	*httptest.Server
	net.Listener
	open, most atomic.Int32
	// A request for /busy sends on arrived, and is answered when it receives from release.
	arrived, release chan struct{}
}

func (s *site) Accept() (net.Conn, error) {
	c, err := s.Listener.Accept()
	if err != nil {
		return nil, err
	}
	s.most.Store(max(s.most.Load(), s.open.Add(1)))
	return counted{c, s}, nil
}

func (s *site) Close() error { return s.Listener.Close() }

type counted struct {
	net.Conn
	site *site
}

func (c counted) Close() error {
	c.site.open.Add(-1)
	return c.Conn.Close()
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/busy":
		if _, err := io.ReadAll(r.Body); err == nil {
			s.arrived <- struct{}{}
			<-s.release
		}
	case "/endless":
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 64<<10))
		}
	}
}

func onEachSite(t *testing.T, test func(*site)) {
	for name, start := range map[string]func(*httptest.Server){"plain": (*httptest.Server).Start, "tls": (*httptest.Server).StartTLS} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := &site{T: t, arrived: make(chan struct{}), release: make(chan struct{})}
			s.Server = httptest.NewUnstartedServer(s)
			s.Listener, s.Config.ErrorLog = s.Server.Listener, log.New(io.Discard, "", 0)
			bounded := NewListener(s, bound)
			bounded.Watch(s.Config)
			s.Server.Listener = bounded
			start(s.Server)
			t.Cleanup(s.Server.Close)
			defer close(s.release)
			test(s)
			if most := s.most.Load(); most != bound+1 {
				t.Errorf("at most %d connections were open", most)
			}
		})
	}
}

func (s *site) must(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

// send opens a connection. With no text it does not even begin TLS.
func (s *site) send(text string) net.Conn {
	c, err := net.Dial("tcp", s.Addr().String())
	s.must(err)
	raw := c
	s.Cleanup(func() { _ = raw.Close() })
	s.must(c.SetDeadline(time.Now().Add(time.Minute)))
	if s.TLS != nil && text != "" {
		c = tls.Client(c, &tls.Config{RootCAs: s.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs, ServerName: "127.0.0.1"})
	}
	_, err = io.WriteString(c, text)
	s.must(err)
	return c
}

func answer(c net.Conn) error {
	response, err := http.ReadResponse(bufio.NewReader(c), nil)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func ask(c net.Conn) error {
	if _, err := io.WriteString(c, health); err != nil {
		return err
	}
	return answer(c)
}

func (s *site) occupy(count int) (busy []net.Conn) {
	requests := []string{"GET /busy HTTP/1.1\r\nHost: x\r\n\r\n", "POST /busy HTTP/1.1\r\nHost: x\r\nContent-Length: 2\r\n\r\n{}"}
	for i := range count {
		busy = append(busy, s.send(requests[i%2]))
		<-s.arrived
	}
	return busy
}

func (s *site) finish(busy []net.Conn) {
	for range busy {
		s.release <- struct{}{}
	}
	for _, c := range busy {
		s.must(answer(c))
	}
}

func TestSlowConnectionsMakeRoomAndBusyOnesStay(t *testing.T) {
	for name, text := range map[string]string{
		"silent":        "",
		"half a header": "GET /healthz HTTP/1.1\r\nHo",
		"idle":          health,
		"half a body":   "POST /busy HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n{",
		"unread body":   "GET /healthz HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n",
		"deaf":          "GET /endless HTTP/1.1\r\nHost: x\r\n\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			onEachSite(t, func(s *site) {
				busy := s.occupy(bound / 2)
				for range bound {
					s.send(text)
				}
				s.must(answer(s.send(health)))
				s.finish(busy)
			})
		})
	}
}

func TestTheLongestIdleGoesFirst(t *testing.T) {
	onEachSite(t, func(s *site) {
		var idle []net.Conn
		for i := range bound {
			idle = append(idle, s.send(health))
			s.must(answer(idle[i]))
		}
		s.must(ask(idle[0]))
		s.must(answer(s.send(health)))
		for i, c := range idle {
			if err := ask(c); (err != nil) != (i == 1) {
				s.Errorf("connection %d: %v", i, err)
			}
		}
	})
}

func TestClientsThatNeverPauseMakeRoomToo(t *testing.T) {
	onEachSite(t, func(s *site) {
		var stop atomic.Bool
		var clients sync.WaitGroup
		for range bound {
			c := s.send(health)
			s.must(answer(c))
			clients.Go(func() {
				for !stop.Load() && ask(c) == nil {
					time.Sleep(grace / 20)
				}
			})
		}
		err := answer(s.send(health))
		stop.Store(true)
		clients.Wait()
		s.must(err)
	})
}

func TestANewcomerWaitsWhileAllAreBusy(t *testing.T) {
	onEachSite(t, func(s *site) {
		busy, done := s.occupy(bound), make(chan error)
		go func() {
			response, err := s.Client().Get(s.URL + "/healthz")
			if err == nil {
				err = response.Body.Close()
			}
			done <- err
		}()
		select {
		case err := <-done:
			s.Fatal("it did not wait: ", err)
		case <-time.After(3 * grace):
		}
		s.finish(busy)
		s.must(<-done)
	})
}

func TestClosingEndsAWaitForRoom(t *testing.T) {
	onEachSite(t, func(s *site) {
		s.occupy(bound)
		waiting := s.send("")
		for s.open.Load() <= bound {
			time.Sleep(time.Millisecond)
		}
		s.must(s.Server.Listener.Close())
		if _, err := io.ReadAll(waiting); err != nil && !strings.Contains(err.Error(), "reset") {
			s.Error(err)
		}
	})
}
