package rounds

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/crypto/independent"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/scheme/frost"
	"github.com/tutti/tutti/scheme/frost/bip445"
	"github.com/tutti/tutti/scheme/frost/internal/frosttest"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/share/derive"
)

var message = bytes.Repeat([]byte{7}, 32)

func network(suite Suite, shares []*share.Share, signers []int, tweak, message []byte) *adversary.Network {
	var protocols []ceremony.Protocol
	for _, holder := range signers {
		protocols = append(protocols, NewSigning(suite, shares[holder], signers, derive.NewTweak(tweak), message))
	}
	return adversary.NewNetwork(1, protocols...)
}

func run(n *adversary.Network) []*adversary.Party { return frosttest.Must(n, n.Run()).Parties }

// judge has other people's code accept the signature, and refuse it for another message.
func judge(suite Suite, key, message []byte, protocol ceremony.Protocol) error {
	signing := protocol.(*Signing)
	key, signature, other := suite.PublicKey(key), signing.Signature(), append([]byte{1}, message...)
	valid, by := independent.Verify(string(suite), key, message, signature)
	forged, _ := independent.Verify(string(suite), key, other, signature)
	keySize, signatureSize := suite.Sizes()
	if !valid || forged || suite.Verify(key, other, signature) == nil ||
		!bytes.Equal(signing.PublicKey(), key) || len(key) != keySize || len(signature) != signatureSize {
		return fmt.Errorf("%s: signature %x is valid: %v, for another message: %v, by %s", suite, signature, valid, forged, by)
	}
	return suite.Verify(key, message, signature)
}

func mustSign(t *testing.T, suite Suite, shares []*share.Share, signers []int, tweak, message []byte) {
	t.Helper()
	key := frosttest.Must(shares[0].Public().Shifted(tweak)).Key()
	for _, party := range run(network(suite, shares, signers, tweak, message)) {
		if err := errors.Join(party.Err, judge(suite, key, message, party.Protocol)); err != nil {
			t.Fatalf("signers %v: %v", signers, err)
		}
	}
}

func eachSuite(t *testing.T, test func(t *testing.T, suite Suite)) {
	for _, suite := range Suites() {
		t.Run(string(suite), func(t *testing.T) {
			t.Parallel()
			test(t, suite)
		})
	}
}

func TestEveryQuorumSignsAndNoSmallerSet(t *testing.T) {
	eachSuite(t, func(t *testing.T, suite Suite) {
		shares := frosttest.Deal(suite.Curve(), 3, 5)
		for set := 1; set < 1<<5; set++ {
			signers := slices.DeleteFunc([]int{0, 1, 2, 3, 4}, func(holder int) bool { return set>>holder&1 == 0 })
			if len(signers) >= 3 {
				mustSign(t, suite, shares, signers, nil, message)
				continue
			}
			for _, party := range run(network(suite, shares, signers, nil, message)) {
				if !errors.Is(party.Err, frost.ErrSignerCount) || len(party.Sent) > 1 {
					t.Errorf("signers %v: %v after %d letters", signers, party.Err, len(party.Sent))
				}
			}
		}
	})
}

func TestShapesMessagesAndTweaks(t *testing.T) {
	eachSuite(t, func(t *testing.T, suite Suite) {
		c := suite.Curve()
		mustSign(t, suite, frosttest.Deal(c, 1, 1), []int{0}, nil, message)
		mustSign(t, suite, frosttest.Deal(c, 1, 3), []int{2}, nil, message)
		mustSign(t, suite, frosttest.Deal(c, 4, 4), []int{0, 1, 2, 3}, nil, message)
		shares := frosttest.Deal(c, 2, 3)
		for _, message := range [][]byte{nil, {0, 0xff, '\n', 0x80, 0}, bytes.Repeat([]byte{1, 0, 0xfe}, 1<<20)} {
			mustSign(t, suite, shares, []int{0, 2}, nil, message)
		}
		for range 4 {
			mustSign(t, suite, shares, []int{1, 2}, frosttest.Scalar(c), message)
		}
	})
}

// The rounds are the same code in every suite, so the costly check covers one
// suite of each specification.
func TestSigningAgainstTheAdversary(t *testing.T) {
	for _, suite := range []Suite{BIP340, Ed25519} {
		t.Run(string(suite), func(t *testing.T) {
			t.Parallel()
			shares, signers := frosttest.Deal(suite.Curve(), 3, 5), []int{0, 2, 4}
			err := adversary.Check(adversary.Subject{
				Parties: 3,
				New: func(party int) ceremony.Protocol {
					return NewSigning(suite, shares[signers[party]], signers, nil, message)
				},
				Verify: func(finished []ceremony.Protocol) (err error) {
					for _, protocol := range finished {
						err = errors.Join(err, judge(suite, shares[0].Public().Key(), message, protocol))
					}
					return err
				},
			})
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

func TestBadContributionNamesExactlyItsSender(t *testing.T) {
	eachSuite(t, func(t *testing.T, suite Suite) {
		shares := frosttest.Deal(suite.Curve(), 3, 5)
		for i, want := range []error{curve.ErrPoint, frost.ErrShareMismatch} {
			for cheater := range 3 {
				n := network(suite, shares, []int{1, 3, 4}, nil, message)
				n.Parties[cheater].Protocol = adversary.Cheater{Protocol: n.Parties[cheater].Protocol, Alter: func(round int, out *ceremony.Outbox) {
					if round == 1 && i == 0 {
						out.Broadcast = bytes.Repeat([]byte{0xff}, len(out.Broadcast))
					} else if round == 2 {
						out.Broadcast[9] ^= 1
					}
				}}
				for index, party := range run(n) {
					failure, _ := errors.AsType[*ceremony.Error](party.Err)
					if index != cheater && (!errors.Is(party.Err, want) || !slices.Equal(failure.Culprits, []int{cheater})) {
						t.Errorf("round %d, cheater %d: party %d says %v", i+1, cheater, index, party.Err)
					}
				}
			}
		}
	})
}

func TestSignersMustAgreeBeforeANonceExists(t *testing.T) {
	whole := frosttest.Deal(curve.Secp256k1, 1, 1)[0]
	shares, later := frosttest.Must(share.Deal(nil, whole, 3, 2)), frosttest.Must(share.Deal(nil, whole, 3, 2))
	pair := []int{0, 1}
	for want, second := range map[string]*Signing{
		"protocol":       NewSigning(Secp256k1, shares[1], pair, nil, message),
		"different key":  NewSigning(BIP340, frosttest.Deal(curve.Secp256k1, 2, 3)[1], pair, nil, message),
		"epoch":          NewSigning(BIP340, later[1], pair, nil, message),
		"set of signers": NewSigning(BIP340, shares[2], []int{0, 2}, nil, message),
		"derived key":    NewSigning(BIP340, shares[1], pair, derive.NewTweak(frosttest.Scalar(curve.Secp256k1)), message),
		"message":        NewSigning(BIP340, shares[1], pair, nil, nil),
	} {
		party := run(adversary.NewNetwork(1, NewSigning(BIP340, shares[0], pair, nil, message), second))[0]
		if party.Err == nil || !strings.Contains(party.Err.Error(), want) || len(party.Sent) > 1 {
			t.Errorf("want %q, got %v after %d letters", want, party.Err, len(party.Sent))
		}
	}
}

func TestInvalidArgumentsMakeNoNonce(t *testing.T) {
	shares, pair := frosttest.Deal(curve.Secp256k1, 2, 3), []int{0, 1}
	for want, signing := range map[error]*Signing{
		errSuite:               NewSigning("frost", shares[0], pair, nil, message),
		frost.ErrUninitialized: NewSigning(BIP340, nil, pair, nil, message),
		frost.ErrCurve:         NewSigning(P256, shares[0], pair, nil, message),
		frost.ErrUnsorted:      NewSigning(BIP340, shares[1], []int{1, 0}, nil, message),
		frost.ErrNotASigner:    NewSigning(BIP340, shares[2], pair, nil, message),
		bip445.ErrTweak:        NewSigning(BIP340, shares[0], pair, derive.NewTweak([]byte{1}), message),
	} {
		if out, err := signing.Round(ceremony.Session{Rand: rand.Reader}, 1, nil); !errors.Is(err, want) || out.Broadcast != nil || signing.PublicKey() != nil {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestNoncesAreHedgedAndSpentByPausingOrStopping(t *testing.T) {
	eachSuite(t, func(t *testing.T, suite Suite) {
		own, seen := frosttest.Deal(suite.Curve(), 2, 2)[0], map[string]bool{}
		for id, end := range []func(*Signing){(*Signing).Discard, func(s *Signing) { frosttest.Must(s.Suspend(custody.Grant())) }} {
			signing := NewSigning(suite, own, []int{0, 1}, nil, message)
			stuck := ceremony.Session{ID: [32]byte{byte(id)}, Rand: bytes.NewReader(make([]byte, 64))}
			seen[string(frosttest.Must(signing.Round(stuck, 1, nil)).Broadcast)] = true
			nonce := signing.rounds.nonce
			end(signing)
			frosttest.Refuses(t, frost.ErrNonceSpent)(nonce.Export(custody.Grant()))
		}
		if len(seen) != 2 {
			t.Error("two sessions had one nonce")
		}
	})
}
