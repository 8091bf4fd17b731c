package service

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/tutti/tutti/internal/testkit/clitest"
)

func TestASignerThatIsCutOffDropsItsQueueAndConfirms(t *testing.T) {
	t.Parallel()
	stage := clitest.New(t)
	url, _ := gate(t, "")
	config := sure(parseConfig(filepath.Join(stage.Dir, "tutti.toml"), "listen = '127.0.0.1:0'\nstate = 'state'\nrelay.url = '"+url+"'"))
	s := sure(Start(config, stage.Open("alice"), nil))
	defer func() { stage.Check(s.Close(t.Context())) }()
	queued := s.relay.live()
	location := Location{State: State(config.State)}
	_, frozen := location.Freeze(t.Context(), "")
	stage.Check(frozen)
	if !s.freezes.Frozen("any") || s.relay.live() == queued {
		t.Error("the signer is not frozen, or keeps what it had queued")
	}
	stage.Check(Location{Home: filepath.Join(stage.Dir, "alice")}.Unfreeze(""))
	if err := location.Unfreeze(""); s.freezes.Frozen("any") || !errors.Is(err, ErrNotFrozen) {
		t.Errorf("a marker is left: %v", err)
	}
}
