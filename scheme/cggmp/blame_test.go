package cggmp

import (
	"errors"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/signature/ecdsa"
)

// In these ceremonies of three, signer 2 cheats.
const culprit = 2

func altering(n *adversary.Network, round int, change edit) *adversary.Network {
	n.Parties[culprit].Protocol = adversary.Cheater{Protocol: n.Parties[culprit].Protocol, Alter: func(current int, out *ceremony.Outbox) {
		if current == round {
			change(&out.Broadcast)
		}
	}}
	return n
}

func wantNamedByBoth(t *testing.T, n *adversary.Network, cause error) {
	t.Helper()
	if err := n.Run(); err != nil {
		t.Fatal(err)
	}
	for _, party := range n.Parties[:culprit] {
		wantFailure(t, party.Err, cause, ceremony.Blamed, culprit)
	}
}

func TestACheaterIsNamedInEveryRound(t *testing.T) {
	sweep.Slow(t)
	for kind, r := range []*adversary.Recording{trioSigning(), trioPresigning()} {
		// Only one signer checks the faulty proofs of the first two rounds.
		checker := kind
		wantNamedByBoth(t, altering(r.Network(roundCommit, culprit), roundCommit,
			editing(func(m *committing) { addOne(&m.Proofs[checker][kind].W) })), errEncryption)
		wantNamedByBoth(t, altering(r.Network(roundMultiply, culprit), roundMultiply,
			editing(func(m *multiplying) { m.Products[checker][kind].Proof.Z3[100] ^= 1 })), errProduct)
		wantNamedByBoth(t, altering(r.Network(roundReveal, culprit), roundReveal,
			editing(func(m *revealing) { addGenerator(&m.DeltaPoint) })), errNoncePoint)
	}
	wantNamedByBoth(t, altering(trioSigning().Network(roundClose, culprit), roundClose, addOne), errPartial)
	wantNamedByBoth(t, altering(trioPresigning().Network(roundClose, culprit), roundClose, func(data *[]byte) { *data = []byte{0} }), ceremony.ErrMalformed)

	var completions []ceremony.Protocol
	for holder, signer := range group() {
		completions = append(completions, signer.NewCompletion(presignature(trioPresigning(), holder), []int{0, 1, 2}, nil, ecdsa.SHA256, someMessage))
	}
	wantNamedByBoth(t, altering(adversary.NewNetwork(0, completions...), 2, addOne), errPartial)
}

func accusing(round int) *adversary.Network {
	n := trioSigning().Network(round+1, culprit)
	n.Parties[culprit].Protocol = adversary.Accuser{Protocol: n.Parties[culprit].Protocol, About: round, Accused: round % 2}
	return n
}

// rewriting changes the fields of the culprit's letters, and signs them again.
func rewriting(n *adversary.Network, change func(hop adversary.Hop, fields []any)) *adversary.Network {
	n.Route = func(hop adversary.Hop) [][]byte {
		if hop.From != culprit || hop.Step == 0 {
			return [][]byte{hop.Envelope}
		}
		cosigntest.Edit(&hop.Letter.Body, func(fields *[]any) { change(hop, *fields) })
		return [][]byte{n.Seal(culprit, hop.Letter)}
	}
	return n
}

func TestAFalseComplaintNamesItsAuthor(t *testing.T) {
	sweep.Slow(t)
	for round := roundCommit; round < roundClose; round++ {
		wantNamedByBoth(t, accusing(round), ceremony.ErrFalseComplaint)
	}
	wantNamedByBoth(t, rewriting(accusing(roundMultiply), func(hop adversary.Hop, fields []any) {
		if hop.Letter.Kind == "run/complaint" {
			fields[2].([]any)[0].([]byte)[0] ^= 1 // the digest in the receipt
		}
	}), ceremony.ErrFalseEcho)
}

func TestAnEquivocationNamesItsAuthor(t *testing.T) {
	sweep.Slow(t)
	// Signer 1 gets a version that is sound as far as it checks, or that it takes for a wrong sum.
	for _, c := range []struct {
		round, step int
		change      edit
	}{
		{roundCommit, 1, editing(func(m *committing) { addOne(&m.Proofs[0][0].W) })},
		{roundMultiply, 3, editing(func(m *multiplying) { m.Products[0][0].D[100] ^= 1 })},
		{roundReveal, 4, editing(func(m *revealing) { addOne(&m.Delta) })},
	} {
		n := trioSigning().Network(roundReveal, culprit)
		n.Parties[1].Config.Spread = withoutEvidence
		wantNamedByBoth(t, rewriting(n, func(hop adversary.Hop, fields []any) {
			if hop.To == 1 && hop.Step == c.step {
				broadcast := fields[1].([]byte)
				c.change(&broadcast)
				fields[1] = broadcast
			}
		}), ceremony.ErrEquivocation)
	}
	// A presigning echoes its third round with its last.
	n := trioPresigning().Network(roundClose, culprit)
	wantNamedByBoth(t, rewriting(n, func(hop adversary.Hop, fields []any) {
		if hop.To == 1 && hop.Step == 4 {
			fields[1].([]byte)[10] ^= 1
		}
	}), ceremony.ErrEquivocation)
}

func TestARoundNotHeardIsNotJudged(t *testing.T) {
	r := pairSigning()
	early, over := r.After(0, roundCommit).(*Signing), r.Finished[0].(*Signing)
	for _, run := range []*Signing{early, over} {
		if err := run.Recheck(r.Session(0, roundCommit), roundCommit, 0, 1); !errors.Is(err, ceremony.ErrCannotJudge) {
			t.Fatal(err)
		}
	}
}
