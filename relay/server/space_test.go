package server

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	client "github.com/nats-io/nats.go"

	"github.com/tutti/tutti/relay"
)

func member(t *testing.T, url string, options relay.NATSOptions) relay.Relay {
	r, err := relay.OpenNATS(url, options)
	must(t, err)
	t.Cleanup(func() { must(t, r.Close()) })
	return r
}

func publish(t *testing.T, r relay.Relay, envelope string) error {
	return r.Publish(t.Context(), relay.Topic{}, []byte(envelope))
}

func wantStored(t *testing.T, r relay.Relay, want ...string) {
	t.Helper()
	inbox, err := r.Subscribe(t.Context(), relay.Topic{})
	must(t, err)
	var got []string
	must(t, inbox.Drain(t.Context(), func(envelope []byte) { got = append(got, string(envelope)) }))
	if !slices.Equal(got, want) {
		t.Fatalf("got %.10q, want %.10q", got, want)
	}
}

func TestFullRelayIsEnlargedForGood(t *testing.T) {
	t.Parallel()
	config, options := Config{Dir: t.TempDir(), Token: "t"}, relay.NATSOptions{Token: "t", MaxBytes: 4096}
	s := start(t, config)
	r, large := member(t, s.URL(), options), strings.Repeat("x", 4000)
	must(t, publish(t, r, "first"))
	if publish(t, r, large) == nil {
		t.Fatal("it is not full")
	}
	if _, err := Enlarge(t.Context(), config.Dir, 10); !errors.Is(err, ErrSmaller) {
		t.Fatal(err)
	}
	if _, err := Enlarge(t.Context(), config.Dir, 1<<60); err == nil || !strings.Contains(err.Error(), "disk") {
		t.Fatal(err)
	}
	if space, err := Enlarge(t.Context(), config.Dir, 1<<20); err != nil || space.Limit != 1<<20 || space.Used == 0 {
		t.Fatal(space, err)
	}
	must(t, publish(t, r, large))
	s.Close()
	if _, err := Enlarge(t.Context(), config.Dir, 2<<20); !errors.Is(err, ErrNotRunning) {
		t.Fatal(err)
	}
	r = member(t, start(t, config).URL(), options)
	must(t, publish(t, r, large+"y"))
	wantStored(t, r, "first", large, large+"y")
}

func TestPurgeKeepsWhatIsNewer(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	url := start(t, Config{Dir: dir}).URL()
	r, old := member(t, url, relay.NATSOptions{}), strings.Repeat("old", 5000)
	purge := func(before time.Time, want ...string) {
		t.Helper()
		if space, err := Purge(t.Context(), dir, before); err != nil || (space.Used == 0) != (want == nil) {
			t.Fatal(space, err)
		}
		wantStored(t, member(t, url, relay.NATSOptions{}), want...)
	}
	tick := func() time.Time {
		time.Sleep(20 * time.Millisecond) // for coarse clocks
		defer time.Sleep(20 * time.Millisecond)
		return time.Now()
	}
	began := tick()
	must(t, publish(t, r, old))
	between := tick()
	must(t, publish(t, r, "new"))
	purge(began, old, "new")
	purge(between, "new")
	must(t, publish(t, r, old)) // though this member remembers having stored its parts
	purge(between, "new", old)
	purge(tick())
	purge(tick())
}

func TestMembersCanRemoveNothing(t *testing.T) {
	t.Parallel()
	url := start(t, Config{}).URL()
	r := member(t, url, relay.NATSOptions{})
	must(t, publish(t, r, "kept"))
	conn, err := client.Connect(url, client.ErrorHandler(func(*client.Conn, *client.Subscription, error) {}))
	must(t, err)
	defer conn.Close()
	for verb, body := range map[string]string{
		"DELETE": "", "PURGE": "", "MSG.DELETE": `{"seq":1}`,
		"UPDATE": `{"name":"TUTTI","subjects":["tutti.kept.>"],"storage":"file","max_bytes":1}`,
	} {
		subject := "$JS.API.STREAM." + verb + ".TUTTI"
		must(t, errors.Join(conn.PublishRequest(subject, client.NewInbox(), []byte(body)), conn.Flush()))
		if err := conn.LastError(); !errors.Is(err, client.ErrPermissionViolation) || !strings.Contains(err.Error(), subject) {
			t.Errorf("%s: %v", verb, err)
		}
		// Nor will the server do it for them, by answering there.
		must(t, errors.Join(conn.PublishRequest("$JS.API.STREAM.INFO.TUTTI", subject, nil), conn.PublishRequest("tutti.kept.a", subject, nil), conn.Flush()))
	}
	must(t, publish(t, r, "later"))
	wantStored(t, r, "kept", "later")
}

func TestOperatorsPortNeedsItsToken(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	start(t, Config{Dir: dir})
	path := filepath.Join(dir, operatorFile)
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Fatal(info, err)
	}
	content, err := os.ReadFile(path)
	must(t, err)
	port, token, _ := parseOperatorFile(content)
	for offered, want := range map[string]string{token: "INFO", strings.Repeat("?", len(token)): ""} {
		conn, err := operatorDialer{offered}.Dial("tcp", net.JoinHostPort("127.0.0.1", fmt.Sprint(port)))
		must(t, err)
		if heard, _ := io.ReadAll(io.LimitReader(conn, 4)); string(heard) != want {
			t.Errorf("heard %q, want %q", heard, want)
		}
		must(t, conn.Close())
	}
}

func FuzzParseOperatorFile(f *testing.F) {
	for _, content := range []string{"4222 TOKEN\n", "0 TOKEN\n", "65536 TOKEN\n", ""} {
		f.Add([]byte(content))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		if port, token, ok := parseOperatorFile(content); ok && (port == 0 || !isName(token)) {
			t.Fatalf("%q gives %d and %q", content, port, token)
		}
	})
}
