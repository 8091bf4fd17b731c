package bip445

import (
	"bytes"
	"slices"
	"testing"
)

// FuzzCoordinator gives a signer all that a coordinator could send it.
func FuzzCoordinator(f *testing.F) {
	point := func(k uint64) []byte { return group.BaseMul(group.NewScalar(k)).Bytes() }
	signer := must(ParseSigner(0, group.NewScalar(5).Bytes())) // of 2 + 3x
	f.Add(point(2), point(8), 1, group.NewScalar(1).Bytes(), true, slices.Concat(point(3), point(4)))
	f.Add(point(2), point(11), 2, group.NewScalar(0).Bytes(), false, make([]byte, 66))
	f.Fuzz(func(t *testing.T, key, otherShare []byte, other int, tweak []byte, xOnly bool, commitments []byte) {
		quorum, err := ParseQuorum(key, 3, 2, []int{0, other}, [][]byte{signer.PublicShare(), otherShare})
		if err == nil {
			quorum, err = quorum.Tweak([][]byte{tweak}, []bool{xOnly})
		}
		if err != nil {
			return
		}
		if session, err := quorum.NewSessionFromAggregate(commitments, message); err == nil {
			nonce, _ := commit(signer)
			if _, err := session.Aggregate([][]byte{must(session.Sign(nonce, signer)), tweak}); err == nil {
				t.Fatal("one signer's share makes a signature")
			}
		}
		own, share, err := quorum.SignDeterministic(signer.WithGroupKey(group.BaseMul(group.NewScalar(2)).Bytes()), commitments, message, nil)
		if again, sumErr := AggregateCommitments([][]byte{commitments}); (err == nil) != (sumErr == nil) || err == nil && !bytes.Equal(again, commitments) {
			t.Fatal("two parsers of a commitment differ:", err, sumErr)
		}
		if err == nil {
			if err := must(quorum.NewSession([][]byte{own, commitments}, message)).VerifyShare(0, share); err != nil {
				t.Fatal(err)
			}
		}
	})
}
