package cggmp

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/internal/drive"
	"github.com/tutti/tutti/scheme/internal/moduli/modulitest"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/share/derive"
	"github.com/tutti/tutti/signature/ecdsa"
)

// wantUnusable demands that a run refuses at once, and sends nothing.
func wantUnusable(t *testing.T, run interface {
	ceremony.Protocol
	Err() error
}, cause error,
) {
	t.Helper()
	wantFailure(t, run.Err(), cause, ceremony.Aborted)
	out, err := run.Round(ceremony.Session{}, 1, nil)
	if wantFailure(t, err, cause, ceremony.Aborted); out.Broadcast != nil {
		t.Fatal("it speaks all the same")
	}
}

func TestARefusedPresignatureIsSpent(t *testing.T) {
	own, quorum := group()[0], []int{0, 1}
	refreshed := signersOf(modulitest.Refresh([]*share.Share{own.own, group()[1].own, group()[2].own}))[0]
	_, tweak := cosigntest.Child(own.own.Public(), 1)
	for name, c := range map[string]struct {
		signer *Signer
		quorum []int
		tweak  []byte
		hash   ecdsa.Hash
		want   error
	}{
		"another key":     {deal(curve.Secp256k1, 2, 2)[0], quorum, nil, ecdsa.SHA256, ErrOtherTerms},
		"another epoch":   {refreshed, quorum, nil, ecdsa.SHA256, ErrOtherTerms},
		"another holder":  {group()[1], quorum, nil, ecdsa.SHA256, ErrOtherTerms},
		"another quorum":  {own, []int{0, 2}, nil, ecdsa.SHA256, ErrOtherTerms},
		"another path":    {own, quorum, tweak, ecdsa.SHA256, ErrOtherTerms},
		"a bare digest":   {own, quorum, nil, 0, errHash},
		"an unknown hash": {own, quorum, nil, ecdsa.Keccak256 + 1, errHash},
		"no signer":       {nil, quorum, nil, ecdsa.SHA256, errNoSetup},
	} {
		t.Run(name, func(t *testing.T) {
			made := presignature(pairPresigning(), 0)
			secrets := (*made.unspent.Load()).(*presigned[k256.Point, k256.Scalar])
			wantUnusable(t, c.signer.NewCompletion(made, c.quorum, derive.NewTweak(c.tweak), c.hash, someDigest[:]), c.want)
			wantUnusable(t, own.NewCompletion(made, quorum, nil, ecdsa.SHA256, someMessage), ErrSpent)
			if !secrets.k.IsZero() || !secrets.chi.IsZero() {
				t.Fatal("its secrets remain")
			}
		})
	}
}

func TestAPresignatureSignsOnce(t *testing.T) {
	complete := func(p *Presignature) *Completion {
		return group()[0].NewCompletion(p, []int{0, 1}, nil, ecdsa.SHA256, someMessage)
	}
	made := presignature(pairPresigning(), 0)
	if made.ID() != presignature(pairPresigning(), 1).ID() || made.ID() == [32]byte{} {
		t.Fatal("the signers cannot pick it by its id")
	}
	var runs [16]*Completion
	var racing sync.WaitGroup
	for i := range runs {
		copied := *made
		racing.Go(func() { runs[i] = complete(&copied) })
	}
	racing.Wait()
	usable := slices.DeleteFunc(runs[:], func(c *Completion) bool { return errors.Is(c.Err(), ErrSpent) })
	if len(usable) != 1 {
		t.Fatalf("%d copies can sign", len(usable))
	}
	copied := *usable[0]
	cosigntest.Must(usable[0].Round(ceremony.Session{}, 1, nil))
	_, err := copied.Round(ceremony.Session{}, 1, nil)
	wantFailure(t, err, drive.ErrOutOfOrder, ceremony.Aborted)

	discarded := presignature(pairPresigning(), 0)
	discarded.Discard()
	for _, spent := range []*Presignature{made, discarded, nil, {}} {
		wantUnusable(t, complete(spent), ErrSpent)
	}
}

func TestAPresignatureStaysInMemory(t *testing.T) {
	run := group()[0].NewPresigning([]int{0, 1}, nil)
	if _, pauses := any(run).(ceremony.Suspender); pauses || run.Presignature() != nil {
		t.Fatal("a presigning can pause, or has a result before it has run")
	}
}
