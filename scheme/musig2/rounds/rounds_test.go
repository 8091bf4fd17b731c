package rounds

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2/schnorr"
	btcmusig "github.com/btcsuite/btcd/btcec/v2/schnorr/musig2"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/scheme/musig2"
	"github.com/tutti/tutti/share/derive"
)

var message = bytes.Repeat([]byte{7}, 32)

func run(t testing.TB, n *adversary.Network) *adversary.Network {
	t.Helper()
	if err := n.Run(); err != nil {
		t.Fatal(err)
	}
	return n
}

func keygenNetwork(parties int) *adversary.Network {
	var protocols []ceremony.Protocol
	for range parties {
		protocols = append(protocols, NewKeygen(parties))
	}
	return adversary.NewNetwork(0, protocols...)
}

func makeShares(t testing.TB, parties int) []*Share {
	var shares []*Share
	for _, party := range run(t, keygenNetwork(parties)).Parties {
		shares = append(shares, party.Protocol.(*Keygen).Share())
	}
	return shares
}

func signingNetwork(shares []*Share) *adversary.Network {
	var protocols []ceremony.Protocol
	for _, share := range shares {
		protocols = append(protocols, NewSigning(share, nil, message))
	}
	return adversary.NewNetwork(1, protocols...)
}

func TestKeygenAgainstTheAdversary(t *testing.T) {
	t.Parallel()
	err := adversary.Check(adversary.Subject{
		Parties: 3,
		New:     func(int) ceremony.Protocol { return NewKeygen(3) },
		Verify: func(finished []ceremony.Protocol) error {
			want, _, _, err := btcmusig.AggregateKeys(btcecKeys(t, finished[0].(*Keygen).Share()), true)
			for _, protocol := range finished {
				if got := protocol.(*Keygen).Share().Key().Plain(); err == nil && !bytes.Equal(got[:], want.FinalKey.SerializeCompressed()) {
					err = fmt.Errorf("btcec does not arrive at the key %x", got)
				}
			}
			return err
		},
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestSigningAgainstTheAdversary(t *testing.T) {
	t.Parallel()
	checkSigning(t, makeShares(t, 3), nil)
}

func TestTweakedSigningAgainstTheAdversary(t *testing.T) {
	t.Parallel()
	checkSigning(t, makeShares(t, 2), bytes.Repeat([]byte{7}, 32))
}

func checkSigning(t *testing.T, shares []*Share, tweak []byte) {
	key, err := schnorr.ParsePubKey(NewSigning(shares[0], derive.NewTweak(tweak), message).PublicKey())
	if err != nil {
		t.Fatal(err)
	}
	err = adversary.Check(adversary.Subject{
		Parties: len(shares),
		New:     func(party int) ceremony.Protocol { return NewSigning(shares[party], derive.NewTweak(tweak), message) },
		Verify: func(finished []ceremony.Protocol) error {
			for _, protocol := range finished {
				if signature, err := schnorr.ParseSignature(protocol.(*Signing).Signature()); err != nil || !signature.Verify(message, key) {
					return errors.New("btcec rejects the signature")
				}
			}
			return nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestBadContributionNamesExactlyItsSender(t *testing.T) {
	shares := makeShares(t, 4)
	for name, c := range map[string]struct {
		network func() *adversary.Network
		round   int
		alter   func([]byte)
		want    error
	}{
		"key":     {func() *adversary.Network { return keygenNetwork(4) }, 1, func(b []byte) { b[0] = 4 }, secp256k1.ErrPrefix},
		"nonce":   {func() *adversary.Network { return signingNetwork(shares) }, 1, func(b []byte) { clear(b[33:]) }, secp256k1.ErrPrefix},
		"partial": {func() *adversary.Network { return signingNetwork(shares) }, 2, func(b []byte) { b[31] ^= 1 }, musig2.ErrPartialMismatch},
	} {
		for cheater := range 4 {
			n := c.network()
			n.Parties[cheater].Protocol = adversary.Cheater{Protocol: n.Parties[cheater].Protocol, Alter: func(round int, out *ceremony.Outbox) {
				if round == c.round {
					c.alter(out.Broadcast)
				}
			}}
			for i, party := range run(t, n).Parties {
				failure, _ := errors.AsType[*ceremony.Error](party.Err)
				if i != cheater && (!errors.Is(party.Err, c.want) || !slices.Equal(failure.Culprits, []int{cheater})) {
					t.Errorf("bad %s from %d: party %d says %v", name, cheater, i, party.Err)
				}
			}
		}
	}
}

func TestDuplicateKeyIsReportedWithoutBlame(t *testing.T) {
	n := keygenNetwork(3).Repeatable()
	n.Parties[1].Config.Rand = keygenNetwork(3).Repeatable().Parties[0].Config.Rand
	for _, party := range run(t, n).Parties {
		if failure, _ := errors.AsType[*ceremony.Error](party.Err); !errors.Is(party.Err, errDuplicateKey) || failure.Class != ceremony.Aborted {
			t.Errorf("got %v", party.Err)
		}
	}
}

func TestRepeatingGeneratorStillGivesNewNonces(t *testing.T) {
	share := makeShares(t, 2)[0]
	var nonces [2]ceremony.Outbox
	for i := range nonces {
		nonces[i], _ = NewSigning(share, nil, message).Round(ceremony.Session{ID: [32]byte{byte(i)}, Rand: bytes.NewReader(message)}, 1, nil)
	}
	if bytes.Equal(nonces[0].Broadcast, nonces[1].Broadcast) {
		t.Fatal("two sessions had one nonce")
	}
}

func TestStuckGeneratorStillGivesSecretNonces(t *testing.T) {
	share := makeShares(t, 2)[0]
	session := ceremony.Session{ID: [32]byte{1}, Rand: bytes.NewReader(message)}
	out, err := NewSigning(share, nil, message).Round(session, 1, nil)
	_, guess, guessErr := musig2.GenerateNonce(bytes.NewReader(message), share.keys[0], musig2.NonceInputs{
		AggregateKey: share.key.XOnly(), Message: message, Extra: session.ID[:],
	})
	if err != nil || guessErr != nil || bytes.Equal(out.Broadcast, guess[:]) {
		t.Fatalf("the nonce follows from public inputs and the generator (%v, %v)", err, guessErr)
	}
}

func TestSignersMustAgreeBeforeANonceExists(t *testing.T) {
	shares := makeShares(t, 2)
	otherGroup, _ := newShare(shares[1].secret, []musig2.PublicKey{makeShares(t, 3)[2].secret.PublicKey(), shares[1].keys[1]})
	for want, signers := range map[string][2]*Signing{
		"a different message":      {NewSigning(shares[0], nil, message), NewSigning(shares[1], nil, nil)},
		"a different key":          {NewSigning(shares[0], nil, message), NewSigning(otherGroup, nil, message)},
		"index differs":            {NewSigning(shares[1], nil, message), NewSigning(shares[0], nil, message)},
		"nil or zero value: share": {NewSigning(nil, nil, message), NewSigning(shares[1], nil, message)},
	} {
		party := run(t, adversary.NewNetwork(1, signers[0], signers[1])).Parties[0]
		if party.Err == nil || !strings.Contains(party.Err.Error(), want) || len(party.Sent) > 1 {
			t.Errorf("want %q, got %v after %d letters", want, party.Err, len(party.Sent))
		}
	}
}

func TestEqualInvalidKeysAreBothBlamed(t *testing.T) {
	share := makeShares(t, 2)[0]
	_, err := newShare(share.secret, []musig2.PublicKey{{}, share.keys[0], {}})
	if failure, ok := errors.AsType[*ceremony.Error](err); !ok || !slices.Equal(failure.Culprits, []int{0, 2}) {
		t.Fatal(err)
	}
}

func TestStoppingOrSuspendingSpendsTheNonce(t *testing.T) {
	shares := makeShares(t, 2)
	for name, end := range map[string]func(*ceremony.Run){
		"stop":    (*ceremony.Run).Stop,
		"suspend": func(r *ceremony.Run) { _, _ = r.Suspend(custody.Grant()) },
	} {
		n := signingNetwork(shares)
		n.Route = func(hop adversary.Hop) [][]byte {
			if hop.Step > 0 {
				return nil
			}
			return [][]byte{hop.Envelope}
		}
		party := run(t, n).Parties[0]
		nonce := party.Protocol.(*Signing).rounds.nonce
		end(party.Run)
		session, _ := musig2.NewSessionFromAggregate(shares[0].key, musig2.AggregateNonce{}, message)
		if _, err := session.Sign(nonce, shares[0].secret); !errors.Is(err, musig2.ErrNonceSpent) {
			t.Errorf("after %s: %v", name, err)
		}
	}
}

func TestParseShareChecksTheSecret(t *testing.T) {
	share := makeShares(t, 3)[1]
	if again, err := ParseShare(share.MarshalSecret()); err != nil || again.Key().Plain() != share.Key().Plain() {
		t.Fatal(err)
	}
	stranger := wire.MarshalVersion(shareVersion, storedShare{Secret: [32]byte{1}, Keys: share.keys})
	if _, err := ParseShare(stranger); !errors.Is(err, musig2.ErrNotASigner) {
		t.Fatal(err)
	}
}

func FuzzParseShare(f *testing.F) {
	f.Add(makeShares(f, 2)[0].MarshalSecret())
	f.Fuzz(func(t *testing.T, data []byte) {
		if share, err := ParseShare(data); err == nil && !bytes.Equal(share.MarshalSecret(), data) {
			t.Fatal("a share has two encodings")
		}
	})
}
