package share

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"
	"math/bits"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/btcsuite/btcd/btcec/v2"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/sim/adversary"
)

const koblitz = curve.Name("secp256k1")

type outcome interface {
	Share() *Share
	Public() *Public
}

func each(parties int, side func(party int) ceremony.Protocol) (protocols []ceremony.Protocol) {
	for party := range parties {
		protocols = append(protocols, side(party))
	}
	return protocols
}

// complete runs honest parties, and returns the new shares by holder.
func complete(t testing.TB, seed int, protocols []ceremony.Protocol) []*Share {
	t.Helper()
	n := adversary.NewNetwork(seed, protocols...)
	if err := n.Run(); err != nil {
		t.Fatal(err)
	}
	var shares []*Share
	for _, party := range n.Parties {
		if !party.Run.Done() {
			t.Fatal(party.Err)
		}
		if own := party.Protocol.(outcome).Share(); own != nil {
			shares = append(shares, own)
		}
	}
	slices.SortFunc(shares, func(a, b *Share) int { return a.Index() - b.Index() })
	return shares
}

func generated(t testing.TB, seed int, c curve.Name, threshold, holders int) []*Share {
	return complete(t, seed, each(holders, func(int) ceremony.Protocol { return NewKeygen(c, holders, threshold) }))
}

// handOver has old holder 0 deal and leave, old holder 2 deal and stay, and a newcomer join.
var handOver = []Role{{0, None}, {2, 1}, {None, 0}}

func resharing(old []*Share, roles []Role, threshold int) func(int) ceremony.Protocol {
	return func(party int) ceremony.Protocol {
		var own *Share
		if dealer := roles[party].Dealer; dealer != None {
			own = old[dealer]
		}
		return NewReshare(old[0].Public(), own, roles, threshold)
	}
}

func refreshing(old []*Share) func(int) ceremony.Protocol {
	return func(party int) ceremony.Protocol { return NewRefresh(old[party]) }
}

// interpolate rebuilds a secp256k1 public key from shares with math/big and btcec alone.
func interpolate(shares ...*Share) []byte {
	order, sum := btcec.Params().N, new(big.Int)
	for _, s := range shares {
		term := new(big.Int).SetBytes(s.secret())
		for _, other := range shares {
			if other != s {
				gap := new(big.Int).ModInverse(big.NewInt(int64(other.index-s.index)), order)
				term.Mul(term, gap).Mul(term, big.NewInt(int64(other.index+1)))
			}
		}
		sum.Add(sum, term)
	}
	_, public := btcec.PrivKeyFromBytes(sum.Mod(sum, order).Bytes())
	return public.SerializeCompressed()
}

func TestEveryQuorumHasTheKeyAndNoSmallerSet(t *testing.T) {
	shares := generated(t, 1, koblitz, 3, 5)
	for mask := uint(1); mask < 32; mask++ {
		subset := slices.DeleteFunc(slices.Clone(shares), func(s *Share) bool { return mask>>s.index&1 == 0 })
		_, err := Combine(subset)
		if enough := bits.OnesCount(mask) >= 3; bytes.Equal(interpolate(subset...), shares[0].public.Key()) != enough || errors.Is(err, ErrQuorum) == enough {
			t.Errorf("holders %05b: %v", mask, err)
		}
	}
}

func TestKeyOutlivesRefreshAndReshareOnEveryCurve(t *testing.T) {
	for _, c := range []curve.Name{koblitz, "p256", "ed25519", "ristretto255", "ed448"} {
		first := generated(t, 1, c, 2, 3)
		second := complete(t, 2, each(3, refreshing(first)))
		third := complete(t, 3, each(3, resharing(second, handOver, 1)))
		dealt, err := Deal(nil, third[0], 4, 4)
		if err != nil {
			t.Fatal(err)
		}
		for i, shares := range [][]*Share{first, second, third, dealt} {
			again, parseErr := Parse(shares[1].MarshalSecret())
			whole, err := Combine(shares)
			if err != nil || parseErr != nil || !bytes.Equal(whole.public.Key(), first[0].public.Key()) ||
				again.public.ChainCode() != first[0].public.ChainCode() || again.public.Epoch().Counter != uint64(i+1) {
				t.Fatalf("%s, epoch %d: %v, %v", c, i+1, err, parseErr)
			}
		}
		if _, err := Combine([]*Share{first[0], second[1]}); !errors.Is(err, ErrMixed) || bytes.Equal(first[0].secret(), second[0].secret()) {
			t.Fatalf("%s: shares of two epochs fit together: %v", c, err)
		}
	}
}

func TestProtocolsAgainstTheAdversary(t *testing.T) {
	old := generated(t, 1, koblitz, 2, 3)
	for name, side := range map[string]func(int) ceremony.Protocol{
		"keygen":  func(int) ceremony.Protocol { return NewKeygen(koblitz, 3, 2) },
		"refresh": refreshing(old),
		"reshare": resharing(old, handOver, 2),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			err := adversary.Check(adversary.Subject{Parties: 3, New: side, Verify: func(finished []ceremony.Protocol) error {
				public := finished[0].(outcome).Public()
				var shares []*Share
				for _, protocol := range finished {
					if !protocol.(outcome).Public().Equal(public) || name != "keygen" && !bytes.Equal(public.Key(), old[0].public.Key()) {
						return errors.New("the parties hold different keys")
					}
					if own := protocol.(outcome).Share(); own != nil {
						shares = append(shares, own)
					}
				}
				if len(shares) >= 2 && !bytes.Equal(interpolate(shares[:2]...), public.Key()) {
					return errors.New("the shares do not make the key")
				}
				return nil
			}})
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

// crooked commits to, and then opens, whatever change makes of its honest opening.
type crooked struct {
	ceremony.Protocol
	opening func() []byte
	change  func(*opening)
	altered []byte
}

func (c *crooked) Round(session ceremony.Session, round int, in []ceremony.Message) (ceremony.Outbox, error) {
	out, err := c.Protocol.Round(session, round, in)
	switch {
	case err == nil && round == 1:
		var o opening
		err = wire.Unmarshal(c.opening(), &o)
		c.change(&o)
		c.altered = wire.Marshal(o)
		out.Broadcast = new(commitTo(session, session.Self, c.altered))[:]
	case round == 2:
		out.Broadcast = c.altered
	}
	return out, err
}

// openingOf reaches the opening that a protocol on secp256k1 draws in its first round.
func openingOf(p ceremony.Protocol) func() []byte {
	var inner *protocol
	switch p := p.(type) {
	case *Keygen:
		inner = &p.protocol
	case *Refresh:
		inner = &p.protocol
	case *Reshare:
		inner = &p.protocol
	}
	return func() []byte { return inner.engine.(*machine[k256.Point, k256.Scalar]).drawn.opening }
}

func TestCheatingDealerIsNamed(t *testing.T) {
	old := generated(t, 1, koblitz, 2, 3)
	point := old[0].public.Key()
	keygen := func(int) ceremony.Protocol { return NewKeygen(koblitz, 3, 2) }
	roles := []Role{{None, 0}, {2, 1}, {0, 2}}
	inRound := func(cheating int, alter func(*ceremony.Outbox)) func(ceremony.Protocol) ceremony.Protocol {
		return func(p ceremony.Protocol) ceremony.Protocol {
			return adversary.Cheater{Protocol: p, Alter: func(round int, out *ceremony.Outbox) {
				if round == cheating {
					alter(out)
				}
			}}
		}
	}
	opens := func(change func(*opening)) func(ceremony.Protocol) ceremony.Protocol {
		return func(p ceremony.Protocol) ceremony.Protocol {
			return &crooked{Protocol: p, opening: openingOf(p), change: change}
		}
	}
	oneMore := opens(func(o *opening) { o.Coefficients = append(o.Coefficients, point) })
	oneFewer := opens(func(o *opening) { o.Coefficients = o.Coefficients[1:] })
	for name, c := range map[string]struct {
		side  func(int) ceremony.Protocol
		cheat func(ceremony.Protocol) ceremony.Protocol
		want  error
	}{
		"raised threshold":     {keygen, oneMore, errDegree},
		"lowered threshold":    {keygen, oneFewer, errDegree},
		"no coefficients":      {keygen, opens(func(o *opening) { o.Coefficients = nil }), errDegree},
		"no chain code":        {keygen, opens(func(o *opening) { o.ChainCode = nil }), ceremony.ErrMalformed},
		"identity":             {keygen, opens(func(o *opening) { o.Coefficients[0] = make([]byte, 33) }), ceremony.ErrMalformed},
		"a key of its choice":  {keygen, opens(func(o *opening) { o.Coefficients[0] = point }), ErrBadShare},
		"another opening":      {keygen, inRound(2, func(out *ceremony.Outbox) { out.Broadcast[len(out.Broadcast)-1] ^= 1 }), errOpening},
		"share off by one":     {keygen, inRound(2, func(out *ceremony.Outbox) { out.Direct[0][31] ^= 1 }), ErrBadShare},
		"another's share":      {keygen, inRound(2, func(out *ceremony.Outbox) { out.Direct[0] = out.Direct[1] }), ErrBadShare},
		"share above order":    {keygen, inRound(2, func(out *ceremony.Outbox) { out.Direct[0] = bytes.Repeat([]byte{0xff}, 32) }), ceremony.ErrMalformed},
		"wrong proof":          {keygen, inRound(3, func(out *ceremony.Outbox) { out.Broadcast[31] ^= 1 }), errProof},
		"no proof":             {keygen, inRound(3, func(out *ceremony.Outbox) { out.Broadcast = nil }), ceremony.ErrMalformed},
		"refresh with a shift": {refreshing(old), oneMore, errDegree},
		"refresh of less":      {refreshing(old), oneFewer, errDegree},
		"reshare of more":      {resharing(old, roles, 2), oneMore, errDegree},
		"reshare of another":   {resharing(old, roles, 2), opens(func(o *opening) { o.Coefficients[0] = point }), errConstant},
	} {
		protocols := each(3, c.side)
		protocols[2] = c.cheat(protocols[2])
		n := adversary.NewNetwork(1, protocols...)
		if err := n.Run(); err != nil {
			t.Fatal(err)
		}
		if failure, _ := errors.AsType[*ceremony.Error](n.Parties[0].Err); !errors.Is(n.Parties[0].Err, c.want) || !slices.Equal(failure.Culprits, []int{2}) {
			t.Errorf("%s: got %v", name, n.Parties[0].Err)
		}
	}
}

func TestCommitmentIsBoundToItsPartyAndSession(t *testing.T) {
	session, other := ceremony.Session{ID: [32]byte{1}}, ceremony.Session{ID: [32]byte{2}}
	if own := commitTo(session, 0, nil); own == commitTo(session, 1, nil) || own == commitTo(other, 0, nil) {
		t.Fatal("a commitment can be copied")
	}
}

func TestImpossibleRunsAreRefusedAtTheStart(t *testing.T) {
	old, other := generated(t, 1, koblitz, 2, 3), generated(t, 2, koblitz, 2, 3)
	public := old[0].Public()
	shifted, _ := old[0].Shifted(append(make([]byte, 31), 1))
	_, combineErr := Combine([]*Share{shifted})
	for i, c := range [][2]error{
		{NewKeygen(koblitz, 3, 0).Err(), ErrThreshold},
		{NewKeygen(koblitz, 3, 4).Err(), ErrThreshold},
		{NewKeygen(koblitz, MaxHolders+1, 2).Err(), errTooMany},
		{NewKeygen("p384", 3, 2).Err(), ErrCurve},
		{NewReshare(public, old[0], []Role{{0, 0}, {None, 1}}, 2).Err(), ErrQuorum},
		{NewReshare(public, old[0], []Role{{0, 0}, {0, 1}}, 2).Err(), errRole},
		{NewReshare(public, old[0], []Role{{0, 0}, {3, 1}}, 2).Err(), errRole},
		{NewReshare(public, other[0], []Role{{0, 0}, {1, 1}}, 2).Err(), ErrMixed},
		{NewRefresh(shifted).Err(), ErrShifted},
		{combineErr, ErrShifted},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("case %d: got %v, want %v", i, c[0], c[1])
		}
	}
	failure := errors.New("no entropy")
	if _, err := NewKeygen(koblitz, 2, 2).Round(ceremony.Session{Rand: iotest.ErrReader(failure)}, 1, nil); !errors.Is(err, failure) {
		t.Error(err)
	}
}

func TestHoldersOfDifferentEpochsDoNotStart(t *testing.T) {
	first := generated(t, 1, koblitz, 2, 2)
	second := complete(t, 2, each(2, refreshing(first)))
	n := adversary.NewNetwork(1, NewRefresh(first[0]), NewRefresh(second[1]))
	if err := n.Run(); err != nil {
		t.Fatal(err)
	}
	if term, ok := errors.AsType[*ceremony.TermError](n.Parties[0].Err); !ok || term.Term != "epoch" {
		t.Fatal(n.Parties[0].Err)
	}
}

func TestSecretDamagedAfterItsProofGivesNoShare(t *testing.T) {
	protocols := each(2, func(int) ceremony.Protocol { return NewKeygen(koblitz, 2, 2) })
	victim := protocols[0].(*Keygen)
	protocols[0] = adversary.Cheater{Protocol: victim, Alter: func(round int, _ *ceremony.Outbox) {
		if m := victim.engine.(*machine[k256.Point, k256.Scalar]); round == 3 {
			m.received.secret = m.received.secret.Neg()
		}
	}}
	n := adversary.NewNetwork(1, protocols...)
	if err := n.Run(); err != nil || !errors.Is(n.Parties[0].Err, ErrWrongSecret) || victim.Share() != nil {
		t.Fatal(err, n.Parties[0].Err)
	}
}

func TestRacingRefreshesGiveDifferentEpochs(t *testing.T) {
	old := generated(t, 1, koblitz, 2, 2)
	a, b := complete(t, 2, each(2, refreshing(old))), complete(t, 3, each(2, refreshing(old)))
	if x, y := a[0].public.Epoch(), b[0].public.Epoch(); x.Counter != y.Counter || x.Hash == y.Hash {
		t.Fatal(x, y)
	}
}

func TestStoredShareIsCheckedInFull(t *testing.T) {
	shares := generated(t, 1, koblitz, 2, 3)
	order := btcec.Params().N.Bytes()
	for name, c := range map[string]struct {
		change func(*storedShare)
		want   error
	}{
		"threshold of zero": {func(s *storedShare) { s.Public.Threshold = 0 }, ErrThreshold},
		"another's secret":  {func(s *storedShare) { s.Secret = shares[1].secret() }, ErrWrongSecret},
		"replaced share":    {func(s *storedShare) { s.Public.Shares[2] = s.Public.Key }, ErrInconsistent},
		"replaced key":      {func(s *storedShare) { s.Public.Key = s.Public.Shares[0] }, ErrInconsistent},
		"lower threshold":   {func(s *storedShare) { s.Public.Threshold = 1 }, ErrInconsistent},
		"higher threshold":  {func(s *storedShare) { s.Public.Threshold = 3 }, ErrInconsistent},
		"position zero":     {func(s *storedShare) { s.Public.Positions[1] = make([]byte, 32) }, errPosition},
		"position at order": {func(s *storedShare) { s.Public.Positions[1] = order }, errPosition},
		"position twice":    {func(s *storedShare) { s.Public.Positions[1] = s.Public.Positions[0] }, errPosition},
		"a position short":  {func(s *storedShare) { s.Public.Positions = s.Public.Positions[1:] }, errPosition},
	} {
		var stored storedShare
		if err := wire.UnmarshalVersion(formatVersion, shares[0].MarshalSecret(), &stored); err != nil {
			t.Fatal(err)
		}
		c.change(&stored)
		if _, err := Parse(wire.MarshalVersion(formatVersion, stored)); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestShareNeverPrintsItsSecret(t *testing.T) {
	own := generated(t, 1, koblitz, 2, 2)[0]
	for _, verb := range []string{"%v", "%+v", "%#v", "%x", "%d"} {
		text := fmt.Sprintf(verb, struct{ hidden, Shown any }{*own, own})
		if secret := own.secret()[:6]; strings.Contains(text, fmt.Sprintf("%x", secret)) || strings.Contains(text, strings.Trim(fmt.Sprintf("%d", secret), "[]")) {
			t.Errorf("%s prints the secret", verb)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range []curve.Name{koblitz, "ed25519"} {
		own := generated(f, 1, c, 2, 3)[0]
		f.Add(own.MarshalSecret())
		f.Add(own.Public().Marshal())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if own, err := Parse(data); err == nil && !bytes.Equal(own.MarshalSecret(), data) {
			t.Fatal("a share has two encodings")
		}
		if public, err := ParsePublic(data); err == nil && !bytes.Equal(public.Marshal(), data) {
			t.Fatal("public data has two encodings")
		}
	})
}
