package service

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/tutti/tutti/service/internal/freeze"
)

func TestALocationIsFoundOrRefusedButNotGuessed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	for _, name := range []string{"usual", "other"} {
		if err := os.Mkdir(in(name), 0o700); err != nil {
			t.Fatal(err)
		}
		_ = sure(freeze.Attend(freeze.Signer{Home: in(name), State: in(name + "-state"), Config: in(name + ".toml")})).Close()
	}
	if err := os.RemoveAll(in("usual-state")); err != nil {
		t.Fatal(err)
	}
	const valid = "relay.url = 'nats://127.0.0.1:1'\n"
	for _, c := range []struct{ state, config, text, home string }{
		{home: "usual"},
		{state: "other-state", home: "other"},
		{state: "usual-state", home: "usual"},
		{state: "mistyped"},
		{config: "usual.toml", home: "usual"},
		{config: "other.toml"},
		{config: "usual.toml", text: valid, home: "usual"},
		{config: "a.toml", text: valid}, // its signer may have got its home from a flag or the environment
		{config: "a.toml", text: valid + "home = 'other'", home: "other"},
		{config: "a.toml", text: valid + "state = 'other-state'", home: "other"},
		{config: "a.toml", text: valid + "hom = 'other'"},
		{config: "a.toml", text: "listen = \nhome = 'other'\n[[rule]\nhome = 'usual'", home: "other"},
		{config: "a.toml", text: "home = 'oth"},
	} {
		var given Location
		config, want := "", ""
		if c.state != "" {
			given.State = State(in(c.state))
		}
		if c.config != "" {
			config = in(c.config)
		}
		if c.home != "" {
			want = in(c.home)
		}
		if c.text != "" {
			if err := os.WriteFile(config, []byte(c.text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		got, err := given.Complete(config, in("usual"))
		if got.Home != want || errors.Is(err, ErrConfig) != (want == "" && config != "") {
			t.Errorf("%+v: got %q, %v", c, got.Home, err)
		}
	}
	if got, err := (Location{}).Complete(in("usual.toml"), in("unused")); got.Home != in("unused") {
		t.Errorf("with a home that knows no other configuration: got %q, %v", got.Home, err)
	}
}

func FuzzLocationInAConfiguration(f *testing.F) {
	f.Add(StartingConfig())
	f.Add("home = 'a'\nstate = '/b'\nrelay.url = 'nats://127.0.0.1:1'")
	f.Add("home = 'a'\n= [")
	f.Fuzz(func(t *testing.T, text string) {
		got, _ := parseLocation("tutti.toml", text)
		if c, err := parseConfig("tutti.toml", text); err == nil && got != (Location{c.Home, State(c.State)}) {
			t.Fatalf("found %+v, but the signer takes %q and %q", got, c.Home, c.State)
		}
	})
}
