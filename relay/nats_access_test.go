package relay

import (
	"errors"
	"net"
	"strings"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"

	"github.com/tutti/tutti/relay/server"
)

func TestNATSAddresses(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]string{
		" NATS://Host/ ":                 "nats://host:4222",
		"tls://[::1]:1, nats://b:02":     "tls://[::1]:1,nats://b:2",
		Anonymous(Anonymous("nats://a")): "nats://a:4222#anonymous",
	} {
		if got, err := parseNATSAddress(address); err != nil || got.String() != want {
			t.Errorf("%q: %q, %v", address, got, err)
		}
	}
	for _, address := range []string{
		"nats://me:hunter2@a", "nats://hunter2@a", "nats://a,tls://me:hunter2@b", "nats://a?token=hunter2", "nats://a/hunter2",
		"nats://me:hunter2", "ws://me:hunter2@a", "nats://", "nats://a,", "nats://a:0", "nats://a:65536", "nats://a,b",
	} {
		if _, err := Open(address); !errors.Is(err, ErrAddress) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", address, err)
		}
	}
}

func TestOperatorNeedsNoCertificate(t *testing.T) {
	t.Parallel()
	cert, key := selfSigned(t)
	config := server.Config{Dir: t.TempDir(), CertFile: cert, KeyFile: key, CAFile: cert}
	publish(t, connect(t, start(t, config).URL(), NATSOptions{CAFile: cert, CertFile: cert, KeyFile: key}), "in")
	if space, err := server.Enlarge(t.Context(), config.Dir, 1+defaultMaxBytes); err != nil || space.Limit != 1+defaultMaxBytes {
		t.Fatal(space, err)
	}
}

func TestTLSAndCredentials(t *testing.T) {
	t.Parallel()
	cert, key := selfSigned(t)
	clientCert, clientKey := selfSigned(t)
	byToken := start(t, server.Config{CertFile: cert, KeyFile: key, Token: "hunter2"}).URL()
	byCertificate := start(t, server.Config{CertFile: cert, KeyFile: key, CAFile: clientCert}).URL()
	plain := start(t, server.Config{Token: "hunter2"}).URL()
	token, certified := NATSOptions{CAFile: cert, Token: "hunter2"}, NATSOptions{CAFile: cert, CertFile: clientCert, KeyFile: clientKey}
	for address, options := range map[string]NATSOptions{byToken: token, byCertificate: certified} {
		r := connect(t, address, options)
		publish(t, r, "in")
		wantDrain(t, subscribe(t, r), "in")
	}
	for name, c := range map[string]struct {
		address string
		options NATSOptions
		want    string
	}{
		"wrong token":           {byToken, NATSOptions{CAFile: cert, Token: "hunter22"}, "TUTTI_NATS_TOKEN"},
		"unknown authority":     {byToken, NATSOptions{Token: "hunter2"}, "TUTTI_NATS_CA"},
		"foreign certificate":   {byCertificate, NATSOptions{CAFile: cert, CertFile: cert, KeyFile: key}, "cannot connect"},
		"anonymous token":       {Anonymous(byToken), token, "--via " + byToken},
		"anonymous certificate": {Anonymous(byCertificate), certified, "cannot connect"},
		"no TLS offered":        {plain, token, "secure connection not available"},
		"no TLS behind tls://":  {strings.Replace(plain, "nats", "tls", 1), NATSOptions{Token: "hunter2"}, "secure connection not available"},
	} {
		_, err := OpenNATS(c.address, c.options)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// No test of this opens a socket: the dialer only notes what it was asked.
func TestCredentialsNeverLeaveInTheClear(t *testing.T) {
	t.Parallel()
	cert, _ := selfSigned(t)
	dials := func(address string, options NATSOptions) bool {
		dialled := false
		options.tuning.dial = func(*net.Dialer, string, string) (net.Conn, error) {
			dialled = true
			return nil, errors.New("not in a test")
		}
		r, err := OpenNATS(address, options)
		if r != nil {
			t.Fatalf("%s is open", address)
		}
		if refused := errors.Is(err, ErrAddress) && errors.Is(err, errInTheClear); refused == dialled || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", address, err)
		}
		return dialled
	}
	remote := []string{
		"nats://relay.invalid", "nats://192.0.2.1", "nats://[2001:db8::1]", "nats://127.0.0.1,nats://relay.invalid", "nats://0.0.0.0", "nats://[::]",
		"nats://localhost.invalid", "nats://a.localhost", "nats://localhost.", "nats://127.0.0.1.invalid", "nats://127.1", "nats://0177.0.0.1",
	}
	for _, options := range []NATSOptions{{Token: "hunter2"}, {User: "me", Password: "hunter2"}, {CredentialsFile: cert}} {
		patient, pinned := options, options
		patient.Patient, pinned.CAFile = true, cert
		for _, address := range remote {
			if dials(address, options) || dials(address, patient) {
				t.Errorf("%s was dialled", address)
			}
			if !dials(Anonymous(address), options) || !dials(address, NATSOptions{}) {
				t.Errorf("%s was refused without credentials", address)
			}
		}
		if options.CredentialsFile != "" {
			continue // the library reads it before it dials
		}
		for _, address := range []string{"tls://relay.invalid", "nats://LocalHost", "nats://127.8.9.10", "nats://[::1]", "nats://[::ffff:127.0.0.1]"} {
			if !dials(address, options) {
				t.Errorf("%s was refused", address)
			}
		}
		if !dials(remote[0], pinned) {
			t.Error("compulsory TLS was refused")
		}
	}
}

func TestLocalhostMustResolveToLoopbackOnEveryConnection(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	first, verdicts := true, make(chan error, 1)
	connect(t, "nats://localhost", NATSOptions{Token: "hunter2", tuning: tuning{dial: func(tcp *net.Dialer, network, _ string) (net.Conn, error) {
		if first {
			first = false
			return tcp.Dial(network, strings.TrimPrefix(s.URL(), "nats://"))
		}
		var verdict error
		if tcp.Control != nil {
			verdict = tcp.Control(network, "192.0.2.1:4222", nil) // as if the resolver had said so
		}
		select {
		case verdicts <- verdict:
		default:
		}
		return nil, errors.New("not in a test")
	}}})
	s.Close()
	if err := <-verdicts; !errors.Is(err, errInTheClear) {
		t.Fatal(err)
	}
}

func TestMembersCertificateMakesNoServer(t *testing.T) {
	t.Parallel()
	cert, key := selfSigned(t)
	members, _ := selfSigned(t)
	for _, c := range []struct {
		clientCA, secret string
		want             error
	}{{cert, "", server.ErrConfig}, {cert, "servers", nil}, {members, "", nil}} {
		cluster := server.Cluster{Listen: "127.0.0.1:1", Routes: []string{"127.0.0.1:2"}, CAFile: cert, Secret: c.secret}
		if err := (server.Config{Dir: "store", CertFile: cert, KeyFile: key, CAFile: c.clientCA, Cluster: cluster}).Check(); !errors.Is(err, c.want) {
			t.Errorf("%v: %v", c, err)
		}
	}
}

// The permissions are those that docs/reference/relay.md lists.
func TestLeastPermissions(t *testing.T) {
	t.Parallel()
	user := func(name string, publish ...string) *natsserver.User {
		return &natsserver.User{Username: name, Password: "hunter2", Permissions: &natsserver.Permissions{
			Publish:   &natsserver.SubjectPermission{Allow: publish},
			Subscribe: &natsserver.SubjectPermission{Allow: []string{"tutti.live.*", "tutti.news.*", "_INBOX.>"}},
		}}
	}
	address := startForeign(t, natsserver.Options{JetStream: true, Users: []*natsserver.User{
		user("member", "tutti.>", "$JS.API.STREAM.CREATE.TUTTI", "$JS.API.STREAM.INFO.TUTTI", "$JS.API.STREAM.MSG.GET.TUTTI"),
		user("stranger", "other"),
	}})
	r := connect(t, address, NATSOptions{User: "member", Password: "hunter2"})
	next := hear(t, r)
	publish(t, r, "stored")
	wantDrain(t, subscribe(t, r), "stored")
	if must(t, r.Send(Topic{}, []byte("live"))); string(next()) != "live" {
		t.Fatal("the live message differs")
	}
	stranger := connect(t, address, NATSOptions{User: "stranger", Password: "hunter2", tuning: tuning{patience: 30 * time.Millisecond}})
	if err := stranger.Publish(t.Context(), Topic{}, nil); err == nil || !strings.Contains(err.Error(), "ermissions") {
		t.Fatal(err)
	}
}
