package lindell

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
)

// A store stands for a disk, and keeps the contract of a [Guard].
type store struct {
	mu     sync.Mutex
	marked bool
	checks int
}

func (s *store) guard(check func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.marked {
		return ErrLocked
	}
	s.marked = true
	s.checks++
	err := check()
	s.marked = err != nil
	return err
}

// With a wrong encrypted share on both sides, the proof passes and the signature fails.
var spoiled = sync.OnceValue(func() []*Signer { return deal(curve.Secp256k1, one.Add) })

func wantLocked(t *testing.T, signers []*Signer, cause error) {
	t.Helper()
	run, signings := start(signers, nil, someDigest)
	run.Through(roundSign)
	wantFailure(t, run.Errs[owner], cause, ceremony.Locked)
	if run.Inboxes[helper][owner].Broadcast != nil || signings[owner].Signature() != nil {
		t.Fatal("the decrypted value gets out")
	}
}

func TestSignersFromOneSetupLockTogether(t *testing.T) {
	setup := &Setup{made: restart(spoiled()[owner], nil)}
	wantLocked(t, []*Signer{setup.Signer(nil), spoiled()[helper]}, cosign.ErrSignature)
	wantLocked(t, []*Signer{setup.Signer(nil), spoiled()[helper]}, ErrLocked)
}

func TestAFailedSignatureLocksTheKey(t *testing.T) {
	unguarded := []*Signer{restart(spoiled()[owner], nil), spoiled()[helper]}
	wantLocked(t, unguarded, cosign.ErrSignature)
	wantLocked(t, unguarded, ErrLocked)

	disk := new(store)
	wantLocked(t, []*Signer{restart(spoiled()[owner], disk.guard), spoiled()[helper]}, cosign.ErrSignature)
	wantLocked(t, []*Signer{restart(couple()[owner], disk.guard), couple()[helper]}, ErrLocked)
	if disk.checks != 1 {
		t.Fatalf("%d decryptions", disk.checks)
	}
}

func TestARefreshKeepsAGuardedLock(t *testing.T) {
	wantLocked(t, refreshedSigners((&store{marked: true}).guard), ErrLocked)
}

// Each request costs a proof's verification, so a plain run sends fewer.
func TestParallelBadRequestsCauseOneDecryption(t *testing.T) {
	requests := 8
	if sweep.Exhaustive() {
		requests = 256
	}
	var decryptions atomic.Int32
	careless := func(check func() error) error {
		decryptions.Add(1)
		time.Sleep(100 * time.Millisecond) // lets other requests catch up
		return check()
	}
	signer := restart(spoiled()[owner], careless)
	run, signings := start([]*Signer{signer, spoiled()[helper]}, nil, someDigest)
	run.Through(roundEncrypt)
	state := cosigntest.Must(signings[owner].Suspend(custody.Grant()))
	ends := make([]error, requests)
	var racing sync.WaitGroup
	for i := range ends {
		racing.Go(func() {
			copied := signer.NewSigning(nil, someDigest)
			if ends[i] = copied.Resume(custody.Grant(), state); ends[i] == nil {
				_, ends[i] = copied.Round(ceremony.Session{ID: someDigest, Rand: cosigntest.Rand(i)}, roundSign, run.Inboxes[owner])
			}
		})
	}
	racing.Wait()
	first := slices.IndexFunc(ends, func(end error) bool { return errors.Is(end, cosign.ErrSignature) })
	if decryptions.Load() != 1 || first < 0 {
		t.Fatalf("%d decryptions: %v", decryptions.Load(), ends[0])
	}
	for _, end := range slices.Delete(ends, first, first+1) {
		wantFailure(t, end, ErrLocked, ceremony.Locked)
	}
}

func TestAFaultyGuardHidesNoFailure(t *testing.T) {
	errDisk := errors.New("the disk is full")
	for name, c := range map[string]struct {
		guard         Guard
		outcome, want error
		checks        int
	}{
		"it cannot mark":        {func(func() error) error { return errDisk }, nil, errDisk, 0},
		"it cannot unmark":      {func(check func() error) error { return errors.Join(check(), errDisk) }, nil, errDisk, 1},
		"it skips the check":    {func(func() error) error { return nil }, nil, errGuard, 0},
		"it swallows a failure": {func(check func() error) error { _ = check(); return nil }, cosign.ErrSignature, cosign.ErrSignature, 1},
		"it tries again":        {func(check func() error) error { _ = check(); return check() }, cosign.ErrSignature, cosign.ErrSignature, 1},
	} {
		t.Run(name, func(t *testing.T) {
			l, checks := &lock{new(latch), c.guard}, 0
			err := l.decrypting(func() error {
				checks++
				return c.outcome
			})
			if checks != c.checks || l.locked != (c.outcome != nil) {
				t.Fatalf("%d checks, locked %v", checks, l.locked)
			}
			if l.locked {
				wantFailure(t, err, c.want, ceremony.Locked)
			} else {
				wantFailure(t, err, c.want, ceremony.Aborted)
			}
		})
	}

	signer := restart(couple()[owner], func(check func() error) error { return errors.Join(check(), errDisk) })
	run, signings := start([]*Signer{signer, couple()[helper]}, nil, someDigest)
	if !errors.Is(run.Finish(), errDisk) || signings[owner].Signature() != nil {
		t.Fatal("a failed run reports a signature")
	}
}
