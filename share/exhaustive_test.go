package share

import (
	"bytes"
	"errors"
	"iter"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/sim/lockstep"
	"github.com/tutti/tutti/internal/testkit/tinygroup"
)

// These tests run the real code on a group of 13 elements, where the cases that
// a real group meets once in 2^252 runs are common.

type (
	tinyPoint  = tinygroup.Point
	tinyScalar = tinygroup.Scalar
)

var tiny = group[tinyPoint, tinyScalar]{tinygroup.Group{}}

// scripted makes the next scalars that a party draws the test's choice.
type scripted struct {
	tinygroup.Group
	draws []tinyScalar
}

func (g *scripted) ReduceScalar(b []byte) (k tinyScalar) {
	if len(g.draws) == 0 {
		return g.Group.ReduceScalar(b)
	}
	k, g.draws = g.draws[0], g.draws[1:]
	return k
}

func drawing(draws ...tinyScalar) group[tinyPoint, tinyScalar] {
	return group[tinyPoint, tinyScalar]{&scripted{draws: draws}}
}

// valueAt evaluates a polynomial over the integers, and only then reduces.
func valueAt(f []tinyScalar, x int) tinyScalar {
	sum, power := 0, 1
	for _, c := range f {
		sum, power = sum+int(c)*power, power*x
	}
	return tinygroup.Mod(sum)
}

// hasRoot reports whether the key or one of the holders' shares is zero.
func hasRoot(f []tinyScalar, holders int) bool {
	for x := range holders + 1 {
		if valueAt(f, x) == 0 {
			return true
		}
	}
	return false
}

// upToScale is every tuple in a sweep, and otherwise those that start with 0 or
// 1. The rest are multiples of those, and all outcomes here are linear.
func upToScale(n int) iter.Seq[[]tinyScalar] {
	return func(yield func([]tinyScalar) bool) {
		all := sweep.Exhaustive()
		for tuple := range tinygroup.Tuples(n) {
			if (all || tuple[0] <= 1) && !yield(tuple) {
				return
			}
		}
	}
}

func dealTiny(f []tinyScalar, holders int) ([]*Share, error) {
	whole, err := tiny.whole(f[0].Bytes(), [32]byte{})
	if err != nil {
		return nil, err
	}
	return drawing(f...).deal(rand.NewChaCha8([32]byte{}), whole, holders, len(f))
}

// wantSharing demands the shares of f. They parse again unless its degree has
// fallen, which dealing and refreshing leave to chance, as no party can cause it.
func wantSharing(t *testing.T, f []tinyScalar, shares []*Share) {
	t.Helper()
	public := shares[0].public
	for _, own := range shares {
		if !own.public.Equal(public) || !bytes.Equal(own.secret(), valueAt(f, own.index+1).Bytes()) || tiny.checkSecret(public, own.index, own.secret()) != nil {
			t.Fatalf("%v: holder %d has the share %v", f, own.index, own.secret())
		}
	}
	var want error
	if f[len(f)-1] == 0 {
		want = ErrInconsistent
	}
	if _, err := tiny.validate(public.record, false); !errors.Is(err, want) || !bytes.Equal(public.Key(), tiny.BaseMul(f[0]).Bytes()) {
		t.Fatalf("%v: the key is %v: %v", f, public.Key(), err)
	}
}

func TestEverySetOfPositionsInterpolates(t *testing.T) {
	check := func(positions []tinyScalar) {
		weights := Lagrange(tiny.Group, positions)
		if slices.Contains(positions, 0) || len(slices.Compact(slices.Sorted(slices.Values(positions)))) < len(positions) {
			if slices.Max(weights) != 0 {
				t.Fatalf("%v have the weights %v", positions, weights)
			}
			return
		}
		// The powers of x span every polynomial, and all but the first vanish at zero.
		for power := range positions {
			sum := 0
			for i, x := range positions {
				sum += int(weights[i])
				weights[i] = weights[i].Mul(x)
			}
			if got := tinygroup.Mod(sum); got != tinygroup.Mod(max(1-power, 0)) {
				t.Fatalf("%v: x^%d interpolates to %d", positions, power, got)
			}
		}
	}
	for positions := range tinygroup.Tuples(3) {
		check(positions)
	}
	for set := 1; set < 1<<tinygroup.Order; set++ {
		var positions []tinyScalar
		for x := range tinyScalar(tinygroup.Order) {
			if set>>x&1 == 1 {
				positions = append(positions, x)
			}
		}
		check(positions)
	}
}

func TestEveryPolynomialEvaluatesAtEveryPosition(t *testing.T) {
	for tuple := range tinygroup.Tuples(4) {
		f, x := tuple[:3], tuple[3]
		want := valueAt(f, int(x))
		// Holder 2 takes the path for small positions only where x is 3.
		if evaluate(f, x) != want || tiny.varTimeEvaluate(tiny.baseMulAll(f), []tinyScalar{2: x}, 2) != tiny.BaseMul(want) {
			t.Fatalf("%v at %d", f, x)
		}
	}
}

func TestEveryDealingCombinesFromEveryQuorum(t *testing.T) {
	const holders = 4
	for threshold := 1; threshold <= 3; threshold++ {
		for f := range tinygroup.Tuples(threshold) {
			shares, err := dealTiny(f, holders)
			if hasRoot(f, holders) {
				if !errors.Is(err, curve.ErrIdentity) {
					t.Fatalf("%v: %v", f, err)
				}
				continue
			}
			wantSharing(t, f, shares)
			for set := 1; set < 1<<holders; set++ {
				subset := slices.DeleteFunc(slices.Clone(shares), func(s *Share) bool { return set>>s.index&1 == 0 })
				whole, err := Combine(subset)
				if enough := len(subset) >= threshold; enough && (err != nil || !bytes.Equal(whole.Secret(), f[0].Bytes())) || !enough && !errors.Is(err, ErrQuorum) {
					t.Fatalf("%v, holders %04b: %v", f, set, err)
				}
			}
		}
	}
}

func TestEveryShift(t *testing.T) {
	for tuple := range tinygroup.Tuples(3) {
		f, tweak := tuple[:2], tuple[2]
		shares, err := dealTiny(f, 3)
		if err != nil {
			continue
		}
		moved := []tinyScalar{f[0].Add(tweak), f[1]}
		for i, own := range shares {
			if shares[i], err = own.Shifted(tweak.Bytes()); errors.Is(err, curve.ErrIdentity) != hasRoot(moved, 3) {
				t.Fatalf("%v plus %d: %v", f, tweak, err)
			}
		}
		if err == nil {
			wantSharing(t, moved, shares)
		}
	}
}

// A table of a higher degree passes for at most holders-threshold challenges,
// and one of a lower degree for none.
func TestEveryTableAgainstEveryChallenge(t *testing.T) {
	const holders = 3
	for f := range upToScale(holders + 1) {
		table := Table[tinyPoint, tinyScalar]{Key: tiny.BaseMul(f[0]), Positions: tiny.counting(holders)}
		for x := 1; x <= holders; x++ {
			table.Shares = append(table.Shares, tiny.BaseMul(valueAt(f, x)))
		}
		needed := len(f)
		for needed > 0 && f[needed-1] == 0 {
			needed--
		}
		for threshold := 1; threshold <= holders; threshold++ {
			passed := 0
			for challenge := range tinyScalar(tinygroup.Order) {
				if drawing(challenge).varTimeCheckDegree(table, threshold, [32]byte{}) == nil {
					passed++
				}
			}
			if needed == threshold && passed != tinygroup.Order || needed < threshold && passed > 0 || needed > threshold && passed > holders-threshold {
				t.Fatalf("%v passes for threshold %d under %d challenges", f, threshold, passed)
			}
		}
	}
}

// A tinyRun has threshold 2.
type tinyRun struct {
	*lockstep.Run
	parties []*protocol
}

// startTiny gives each party its draws: a dealer's two coefficients, and then a holder's nonce.
func startTiny(k kind, old []*Share, roles []Role, draws ...[]tinyScalar) (r tinyRun) {
	plan := NewKeygen(koblitz, 2, 2).Plan()
	r.Run = lockstep.Start([32]byte{}, rand.NewChaCha8([32]byte{}), each(len(roles), func(party int) ceremony.Protocol {
		s := &setup{kind: k, curve: tiny.Name(), threshold: 2, roles: roles}
		if k != keygen {
			s.old = old[0].public
			if dealer := roles[party].Dealer; dealer != None {
				s.own = old[dealer]
			}
		}
		r.parties = append(r.parties, &protocol{plan: plan, engine: drawing(draws[party]...).newEngine(s)})
		return r.parties[party]
	})...)
	return r
}

func (r tinyRun) wantRefusal(t *testing.T, input any, party int, cause error, culprits ...int) {
	t.Helper()
	var blamed []int
	if failure, ok := errors.AsType[*ceremony.Error](r.Errs[party]); ok {
		blamed = failure.Culprits
	}
	if !errors.Is(r.Errs[party], cause) || !slices.Equal(blamed, culprits) || r.parties[party].Public() != nil {
		t.Fatalf("%v: party %d got %v, want %v from %v", input, party, r.Errs[party], cause, culprits)
	}
}

// wantOutcome finishes a run that should give the shares of f to two holders.
// sent contains the scalars whose points each party opens.
func (r tinyRun) wantOutcome(t *testing.T, f []tinyScalar, checksDegree bool, sent ...[]tinyScalar) {
	t.Helper()
	var culprits []int
	for party := range sent {
		if slices.Contains(sent[party], 0) {
			culprits = append(culprits, party)
		}
	}
	err := r.Finish()
	var shares []*Share
	for party, p := range r.parties {
		switch {
		case len(culprits) > 0:
			r.wantRefusal(t, sent, party, curve.ErrIdentity, culprits...)
		case checksDegree && f[1] == 0:
			r.wantRefusal(t, sent, party, errDegree)
		case hasRoot(f, 2):
			r.wantRefusal(t, sent, party, curve.ErrIdentity)
		case err != nil:
			t.Fatalf("%v: %v", sent, err)
		case p.Share() != nil:
			shares = append(shares, p.Share())
		}
	}
	if err == nil {
		wantSharing(t, f, []*Share{shares[0], shares[1]})
	}
}

func TestEveryKeyGeneration(t *testing.T) {
	for c := range upToScale(4) {
		a, b := []tinyScalar{c[0], c[1], 1}, []tinyScalar{c[2], c[3], 2}
		startTiny(keygen, nil, everyone(2), a, b).wantOutcome(t, []tinyScalar{c[0].Add(c[2]), c[1].Add(c[3])}, true, a, b)
	}
	for nonces := range tinygroup.Tuples(2) {
		a, b := []tinyScalar{1, 2, nonces[0]}, []tinyScalar{2, 2, nonces[1]}
		startTiny(keygen, nil, everyone(2), a, b).wantOutcome(t, []tinyScalar{3, 4}, true, a, b)
	}
}

func TestEveryRefresh(t *testing.T) {
	for c := range upToScale(4) {
		if old, err := dealTiny(c[:2], 2); err == nil && c[1] != 0 {
			a, b := []tinyScalar{5, c[2], 1}, []tinyScalar{7, c[3], 2} // the constants are drawn, and dropped
			startTiny(refresh, old, everyone(2), a, b).wantOutcome(t, []tinyScalar{c[0], c[1].Add(c[2]).Add(c[3])}, false, a, b)
		}
	}
}

func TestEveryReshare(t *testing.T) {
	for c := range upToScale(4) {
		if old, err := dealTiny(c[:2], 3); err == nil && c[1] != 0 {
			leaver, stayer, newcomer := []tinyScalar{5, c[2]}, []tinyScalar{7, c[3], 1}, []tinyScalar{2}
			startTiny(reshare, old, handOver, leaver, stayer, newcomer).wantOutcome(t, []tinyScalar{c[0], c[2].Add(c[3])}, true, leaver, stayer, newcomer)
		}
	}
}

func TestEveryWrongValueNamesItsSender(t *testing.T) {
	const cheater, newcomer = 1, 2
	old, err := dealTiny([]tinyScalar{1, 1}, 3)
	if err != nil {
		t.Fatal(err)
	}
	start := func(old []*Share) tinyRun {
		return startTiny(reshare, old, handOver, []tinyScalar{0, 1}, []tinyScalar{0, 2, 1}, []tinyScalar{2})
	}
	// Each cheat returns the run, and the honest byte that it has replaced.
	for cause, cheat := range map[error]func(value byte) (tinyRun, byte){
		errConstant: func(value byte) (tinyRun, byte) {
			return start([]*Share{old[0], old[1], newShare(old[2].public, 2, []byte{value})}), old[2].secret()[0]
		},
		ErrBadShare: func(value byte) (r tinyRun, honest byte) {
			r = start(old)
			share := r.Through(2).Inboxes[newcomer][cheater].Direct
			honest, share[0] = share[0], value
			return r, honest
		},
		errProof: func(value byte) (r tinyRun, honest byte) {
			r = start(old)
			response := r.Through(3).Inboxes[newcomer][cheater].Broadcast
			honest, response[0] = response[0], value
			return r, honest
		},
	} {
		for value := range byte(tinygroup.Order) {
			r, honest := cheat(value)
			switch err := r.Finish(); {
			case value == honest && err != nil:
				t.Fatal(err)
			case value == 0 && errors.Is(cause, errConstant):
				r.wantRefusal(t, value, newcomer, curve.ErrIdentity, cheater)
			case value != honest:
				r.wantRefusal(t, value, newcomer, cause, cheater)
			}
		}
	}
}
