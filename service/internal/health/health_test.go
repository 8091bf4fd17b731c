package health

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestAFullDiskIsFoundAndLeft(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /dev/full")
	}
	synctest.Test(t, func(t *testing.T) {
		var disk Disk
		var logged bytes.Buffer
		dir := t.TempDir()
		go disk.Watch(t.Context(), dir, slog.New(slog.NewTextHandler(&logged, nil)))
		synctest.Wait()
		for _, isFull := range []bool{false, true, true, false} {
			if isFull {
				if err := os.Symlink("/dev/full", filepath.Join(dir, probeFile)); err != nil {
					t.Fatal(err)
				}
			}
			time.Sleep(probeEvery)
			synctest.Wait()
			if left, _ := os.ReadDir(dir); disk.IsFailing() != isFull || len(left) > 0 {
				t.Errorf("full: %v, failing: %v, left: %v", isFull, disk.IsFailing(), left)
			}
		}
		if strings.Count(logged.String(), "no space left") != 1 {
			t.Error(&logged)
		}
	})
}

func TestTheLogSaysEachLastingTroubleOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var logged bytes.Buffer
		var running sync.WaitGroup
		ctx, stop := context.WithCancel(t.Context())
		looks := strings.Split("start start - down down down down ledger ledger - - blip -", " ")
		running.Go(func() {
			Report(ctx, func() []string {
				now := looks[0]
				if looks = looks[1:]; len(looks) == 0 {
					stop()
				}
				return strings.Fields(strings.Trim(now, "-"))
			}, slog.New(slog.NewTextHandler(&logged, nil)))
		})
		running.Wait()
		got := regexp.MustCompile(`msg=.*`).FindAllString(logged.String(), -1)
		if !slices.Equal(got, []string{`msg="not ready" troubles=[down]`, `msg="not ready" troubles=[ledger]`, "msg=ready"}) {
			t.Errorf("%q", got)
		}
	})
}

func TestStrangersLearnNoKeysName(t *testing.T) {
	got := ForStrangers([]string{
		`for the key "hot", it is catching up`, `for the key "a \" \\", it is catching up`,
		`the key "cold" has been reshared: start bob`, `the rule "big" counts keys such as "warm", where bob is down`,
	})
	if !slices.Equal(got, []string{"a key has been reshared: start bob", "for a key, it is catching up", "the rule ..., where bob is down"}) {
		t.Errorf("%q", got)
	}
}
