package dkls

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/internal/sim/lockstep"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/internal/drive"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/share/derive"
)

// This makes 2,120 signatures, every other one under a derived key.
func TestEveryQuorumSigns(t *testing.T) {
	for _, c := range cosigntest.Curves {
		for _, size := range []struct{ threshold, holders, each int }{{1, 2, 4}, {2, 2, sweep.Size(16, 568)}, {2, 3, sweep.Size(4, 80)}, {3, 5, sweep.Size(2, 10)}} {
			t.Run(fmt.Sprint(c, size), func(t *testing.T) {
				t.Parallel()
				g := newGroup(t, c, size.threshold, size.holders)
				digests := cosigntest.EdgeDigests(c)
				for _, quorum := range cosigntest.Quorums(size.threshold, size.holders) {
					for i := range size.each {
						digest, key, tweak := cosigntest.Block(g.rand), g.key, []byte(nil)
						if i < len(digests) {
							digest = digests[i]
						}
						if i%2 == 1 {
							key, tweak = cosigntest.Child(g.signers[0].own.Public(), i)
						}
						r := g.startWith(tweak, digest, quorum)
						if r.mustVerify(t, c, key, digest); !bytes.Equal(r.signings[0].PublicKey(), key) {
							t.Fatal("the run reports another key")
						}
					}
				}
			})
		}
	}
}

func subject(g *group, prepare func(party int)) adversary.Subject {
	return adversary.Subject{
		Parties: 3,
		New: func(party int) ceremony.Protocol {
			prepare(party)
			return g.signers[party].NewSigning([]int{0, 1, 2}, nil, someDigest)
		},
		Verify: func(finished []ceremony.Protocol) (err error) {
			for _, signing := range finished {
				err = errors.Join(err, cosigntest.Judge(g.curve, g.key, someDigest, signing.(*Signing)))
			}
			return err
		},
	}
}

func TestAgainstTheAdversary(t *testing.T) {
	t.Parallel()
	g := linkedGroup(t)
	links := map[[2]int]link{}
	for holder, signer := range g.signers {
		for peer, b := range signer.bonds {
			links[[2]int{holder, peer}] = *b.links[0]
		}
	}
	// Each case starts from copies of the same links, whatever the last one destroyed.
	warm := subject(g, func(party int) {
		g.restart(party)
		for pair, l := range links {
			if pair[0] == party {
				g.signers[party].bonds[pair[1]] = &bond{links: []*link{&l}}
			}
		}
	})
	if err := adversary.Check(warm); err != nil {
		t.Fatal(err)
	}
}

func TestLinkingAgainstTheAdversary(t *testing.T) {
	sweep.Slow(t)
	t.Parallel()
	g := newGroup(t, curve.Secp256k1, 2, 3)
	if err := adversary.CheckRound(subject(g, g.restart), roundLink); err != nil {
		t.Fatal(err)
	}
}

func TestBadArguments(t *testing.T) {
	g := newGroup(t, curve.Secp256k1, 2, 3)
	for _, signers := range [][]int{nil, {0}, {0, 0}, {1, 0}, {0, 3}, {-1, 0}, {1, 2}} {
		signing := g.signers[0].NewSigning(signers, nil, someDigest)
		if _, err := signing.Greeting(); !errors.Is(err, cosign.ErrSigners) || !errors.Is(signing.Err(), cosign.ErrSigners) || signing.PublicKey() != nil {
			t.Errorf("signers %v: %v", signers, err)
		}
	}
	if g.signers[0].NewSigning([]int{0, 1}, derive.NewTweak(cosigntest.Order(g.curve).Bytes()), someDigest).Err() == nil {
		t.Error("the order is taken as a tweak")
	}
	edwards := cosigntest.Must(share.FromSecret(curve.Ed25519, append([]byte{1}, make([]byte, 31)...), [32]byte{}))
	for _, own := range []*share.Share{nil, {}, edwards} {
		if _, err := NewSigner(own); !errors.Is(err, cosign.ErrShare) {
			t.Errorf("share %v: %v", own, err)
		}
	}
	if err := new(Signer).NewSigning([]int{0, 1}, nil, someDigest).Err(); !errors.Is(err, cosign.ErrShare) {
		t.Errorf("the zero signer: %v", err)
	}
}

// The digest is among the terms, so nothing is sent before all agree on it.
func TestOtherTermsEndTheRunBeforeItsFirstRound(t *testing.T) {
	g, other := newGroup(t, curve.Secp256k1, 2, 3), cosigntest.Deal(cosigntest.Rand(), curve.Secp256k1, 2, 3)
	pair := []int{0, 1}
	for term, signing := range map[string]*Signing{
		"message":        g.signers[1].NewSigning(pair, nil, [32]byte{}),
		"derived key":    g.signers[1].NewSigning(pair, derive.NewTweak(someDigest[:]), someDigest),
		"set of signers": g.signers[2].NewSigning([]int{0, 2}, nil, someDigest),
		"key":            cosigntest.Must(NewSigner(other[1])).NewSigning(pair, nil, someDigest),
	} {
		n := adversary.NewNetwork(1, g.signers[0].NewSigning(pair, nil, someDigest), signing)
		if err := n.Run(); err != nil {
			t.Fatal(err)
		}
		if got, ok := errors.AsType[*ceremony.TermError](n.Parties[0].Err); !ok || got.Term != term || len(n.Parties[0].Sent) != 1 {
			t.Errorf("another %s: %v", term, n.Parties[0].Err)
		}
	}
}

func TestEachRoundRunsOnce(t *testing.T) {
	g := linkedGroup(t)
	session := ceremony.Session{Rand: g.rand}
	for _, round := range []int{0, roundLink, roundCommit, roundSign} {
		r := g.start(0, 1)
		r.Through(roundCommit)
		for _, round := range []int{round, roundMultiply} { // the due round fails too, afterwards
			if _, err := r.signings[0].Round(session, round, r.Inboxes[0]); !errors.Is(err, drive.ErrOutOfOrder) {
				t.Errorf("round %d: %v", round, err)
			}
		}
	}
	if _, done := g.start(0, 1).signings[0].RecoveryID(); done {
		t.Error("an unfinished run has a recovery id")
	}
}

func TestRandomness(t *testing.T) {
	g := linkedGroup(t)
	play := func(id byte, rand io.Reader) (*Signing, error) {
		first := g.signers[0].NewSigning([]int{0, 1}, nil, someDigest)
		return first, lockstep.Start([32]byte{id}, rand, first, g.signers[1].NewSigning([]int{0, 1}, nil, someDigest)).Finish()
	}
	stuck := func(id byte) []byte {
		return cosigntest.Must(play(id, bytes.NewReader(make([]byte, 64)))).Signature()[:32]
	}
	if !bytes.Equal(stuck(1), stuck(1)) || bytes.Equal(stuck(1), stuck(2)) {
		t.Error("with a stuck generator, the nonce must follow the session")
	}
	if _, err := play(1, iotest.ErrReader(io.ErrNoProgress)); !errors.Is(err, io.ErrNoProgress) {
		t.Errorf("a broken generator: %v", err)
	}
}

func TestSecretsStayOffTheWireAndTheScreen(t *testing.T) {
	g := linkedGroup(t)
	masked := map[string]bool{}
	for range 2 {
		r := g.start(0, 1, 2)
		var wire []byte
		record := func(round int) {
			for _, inbox := range r.Through(round).Inboxes {
				for _, message := range inbox {
					wire = append(append(wire, message.Broadcast...), message.Direct...)
				}
			}
		}
		unmasked := r.party(0).Secret
		record(roundCommit)
		if bytes.Contains(wire, r.party(0).nonceSum.Bytes()[1:]) {
			t.Fatal("a nonce point is sent before all have committed")
		}
		record(roundMultiply)
		p := r.party(0)
		secrets := [][]byte{g.signers[0].own.Secret(), unmasked.Bytes(), p.Secret.Bytes(), p.nonce.Bytes(), p.mask.Bytes()}
		for _, peer := range p.peers {
			secrets = append(secrets, peer.factor.Bytes(), peer.products[0].Bytes(), peer.products[1].Bytes(), peer.link.sending.Delta[:])
		}
		if sum := p.Secret.Add(r.party(1).Secret).Add(r.party(2).Secret); !k256Group.BaseMul(sum).Equal(p.Key) {
			t.Fatal("the shares of zero do not cancel")
		}
		masked[string(unmasked.Bytes())], masked[string(p.Secret.Bytes())] = true, true
		printed := fmt.Sprintf("%v %+v %#v %x", r.signings[0], *r.signings[0], g.signers[0], g.signers)
		record(roundSign)
		for i, secret := range secrets {
			if bytes.Contains(wire, secret) {
				t.Errorf("secret %d is on the wire", i)
			}
		}
		if strings.Count(printed, "(hidden)") != 6 || len(printed) > 140 {
			t.Errorf("prints as %s", printed)
		}
		if r.mustVerify(t, g.curve, g.key, someDigest); !p.Secret.IsZero() || !p.nonce.IsZero() || !p.mask.IsZero() {
			t.Error("a finished run keeps its secrets")
		}
	}
	if len(masked) != 3 {
		t.Error("the key share is not masked afresh in each run")
	}
}

func FuzzMessages(f *testing.F) {
	g := newGroup(f, curve.Secp256k1, 2, 2)
	sample := g.start(0, 1)
	for round := roundLink; round <= roundSign; round++ {
		message := sample.Through(round).Inboxes[0][1]
		f.Add(round, message.Broadcast, message.Direct)
	}
	f.Add(0, cosigntest.Must(g.signers[1].NewSigning([]int{0, 1}, nil, someDigest).Greeting()), []byte{})
	f.Fuzz(func(t *testing.T, round int, broadcast, direct []byte) {
		if g.signers[0].Unban(1); round == roundLink {
			g.restart(0)
		}
		var err error
		if round < roundLink || round > roundSign {
			signing := g.signers[0].NewSigning([]int{0, 1}, nil, someDigest)
			_, err = signing.Meet(0, [][]byte{cosigntest.Must(signing.Greeting()), broadcast})
		} else {
			r := g.start(0, 1)
			r.Through(round).Inboxes[0][1] = ceremony.Message{Broadcast: broadcast, Direct: direct}
			_ = r.Finish()
			g.signers[1].Unban(0)
			if err = r.Errs[0]; r.signings[0].Signature() != nil {
				err = cosigntest.Judge(g.curve, g.key, someDigest, r.signings[0])
			}
		}
		if failure, _ := errors.AsType[*ceremony.Error](err); err != nil && (failure == nil || fmt.Sprint(failure.Culprits) != "[1]") {
			t.Fatal(err)
		}
	})
}

func BenchmarkSigning(b *testing.B) {
	for _, signers := range []int{2, 5, 10, 20} {
		for _, state := range []string{"cold", "warm"} {
			b.Run(fmt.Sprint(signers, "/", state), func(b *testing.B) {
				g := newGroup(b, curve.Secp256k1, signers, signers)
				quorum := make([]int, signers)
				for i := range quorum {
					quorum[i] = i
				}
				g.mustSign(b, quorum...)
				for b.Loop() {
					for holder := range quorum {
						if state == "cold" {
							g.restart(holder)
						}
					}
					r := g.start(quorum...)
					if err := r.Finish(); err != nil {
						b.Fatal(err)
					}
					b.ReportMetric(float64(r.Bytes), "sent-B")
				}
			})
		}
	}
}
