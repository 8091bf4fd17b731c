package baseot

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/tutti/tutti/curve/secp256k1"
)

func encode(p *secp256k1.Point) []byte {
	encoded := new(secp256k1.Affine).SetPoint(p).Compressed()
	return encoded[:]
}

// steer rewrites one element so that its branch evaluates to target.
func steer(message []byte, slot, branch int, target *secp256k1.Point) {
	hash := oracle(&testContext, 1, func(int) (int, int, []byte) { return slot, branch, element(message, slot, 1-branch) })
	copy(element(message, slot, branch), encode(hash[0].Sub(target, &hash[0])))
}

func keysFor(t *testing.T, context [32]byte, receiverMessage []byte) (keys [][32]byte) {
	s, _ := newSender(t, context, seeded(0))
	for _, pair := range senderKeys(t, s, receiverMessage) {
		keys = append(keys, pair[:]...)
	}
	return keys
}

func expectDistinct[T comparable](t *testing.T, lists ...[]T) {
	t.Helper()
	seen := map[T]bool{}
	for i, value := range slices.Concat(lists...) {
		if seen[value] {
			t.Fatalf("value %d repeats an earlier one", i)
		}
		seen[value] = true
	}
}

func senderRefusal(t testing.TB, message []byte) error {
	s, _ := newSender(t, testContext, seeded(0))
	keys, err := s.Finish(message)
	if (keys == nil) == (err == nil) {
		t.Fatalf("keys do not go with the error %v", err)
	}
	return err
}

func receiverRefusal(t testing.TB, message []byte) error {
	r, _ := newReceiver(t, testContext, seeded(1))
	choices, keys, err := r.Finish(message)
	if (keys == nil) == (err == nil) || (choices == [Count / 8]byte{}) == (err == nil) {
		t.Fatalf("keys or choices do not go with the error %v", err)
	}
	return err
}

func expectOnly(t *testing.T, name string, err, want error) {
	t.Helper()
	for _, kind := range []error{ErrLength, ErrPoint, ErrIdentity, ErrSpent} {
		if errors.Is(err, kind) != errors.Is(want, kind) {
			t.Fatalf("%s: got %v, want %v", name, err, want)
		}
	}
}

func TestRepeatedPointsGiveDistinctKeys(t *testing.T) {
	_, honest := newReceiver(t, testContext, seeded(1))
	for name, unit := range map[string][]byte{"one pair": honest[:2*pointSize], "one point": honest[:pointSize]} {
		t.Run(name, func(t *testing.T) {
			message := bytes.Repeat(unit, ReceiverMessageSize/len(unit))
			expectDistinct(t, keysFor(t, testContext, message))

			// The oracle alone separates slots, branches and contexts too.
			for _, context := range [][32]byte{{2}, {31: 1}} {
				ours, ourErr := evaluate(&testContext, message)
				theirs, err := evaluate(&context, message)
				if err = errors.Join(ourErr, err); err != nil {
					t.Fatal(err)
				}
				expectDistinct(t, encodeAndErase(ours), encodeAndErase(theirs))
			}
		})
	}
}

func TestOneSharedPointInEverySlotGivesDistinctKeys(t *testing.T) {
	_, message := newReceiver(t, testContext, seeded(1))
	var target secp256k1.Point
	target.ScalarBaseMult(new(secp256k1.Scalar).SetUint64(7))
	for slot := range Count {
		steer(message, slot, 0, &target)
	}
	values, err := evaluate(&testContext, message)
	if err != nil || !values[0].Equal(&target) || !values[2*Count-2].Equal(&target) {
		t.Fatalf("steering failed: %v", err)
	}
	expectDistinct(t, keysFor(t, testContext, message))
}

func TestDifferentContextsGiveUnrelatedKeys(t *testing.T) {
	other := [32]byte{2}
	_, toReceiver := newSender(t, testContext, seeded(0))
	ours, toSender := newReceiver(t, testContext, seeded(1))
	theirs, theirMessage := newReceiver(t, other, seeded(1))
	_, ourKeys := receiverKeys(t, ours, toReceiver)
	_, theirKeys := receiverKeys(t, theirs, toReceiver)
	expectDistinct(t, ourKeys[:], theirKeys[:], keysFor(t, other, toSender), keysFor(t, testContext, theirMessage))
}

func TestAlteringOneSlotChangesEveryKey(t *testing.T) {
	_, message := newReceiver(t, testContext, seeded(1))
	before := keysFor(t, testContext, message)
	element(message, Count-1, 1)[0] ^= 1
	expectDistinct(t, before, keysFor(t, testContext, message))
}

func TestAKeyDependsOnEachInput(t *testing.T) {
	key := func(in [6]byte) [32]byte {
		e := newExchange(&[32]byte{in[0]}, in[1:2], in[2:3])
		return e.key(int(in[3]), int(in[4]), &encodedPoint{in[5]})
	}
	for i, name := range []string{"context", "sender's message", "receiver's message", "slot", "branch", "shared point"} {
		var altered [6]byte
		altered[i] = 1
		if key(altered) == key([6]byte{}) {
			t.Error("it ignores the", name)
		}
	}
}

func TestAnEvaluationToTheIdentityIsRefused(t *testing.T) {
	for _, slot := range []int{0, 77, Count - 1} {
		for branch := range 2 {
			_, message := newReceiver(t, testContext, seeded(1))
			steer(message, slot, branch, new(secp256k1.Point))
			if _, err := parsePoints(message, 2*Count); err != nil {
				t.Fatal("the elements themselves must be valid:", err)
			}
			expectOnly(t, "evaluation", senderRefusal(t, message), ErrIdentity)
		}
	}
}

func TestBadPointsAreRefused(t *testing.T) {
	_, honest := newReceiver(t, testContext, seeded(1))
	for name, c := range map[string]struct {
		point       []byte
		want, cause error
	}{
		"identity":       {encode(new(secp256k1.Point)), ErrIdentity, ErrIdentity},
		"off the curve":  {[]byte{0: 2, 32: 5}, ErrPoint, secp256k1.ErrNotOnCurve},
		"x of zero":      {[]byte{0: 2, 32: 0}, ErrPoint, secp256k1.ErrNotOnCurve},
		"x beyond p":     {append([]byte{2}, bytes.Repeat([]byte{0xff}, 32)...), ErrPoint, secp256k1.ErrFieldRange},
		"prefix of zero": {append([]byte{0}, honest[1:pointSize]...), ErrPoint, secp256k1.ErrPrefix},
		"prefix of four": {append([]byte{4}, honest[1:pointSize]...), ErrPoint, secp256k1.ErrPrefix},
	} {
		errs := []error{receiverRefusal(t, c.point)}
		for _, index := range []int{0, 1, 101, 2*Count - 2, 2*Count - 1} {
			message := slices.Clone(honest)
			copy(message[index*pointSize:], c.point)
			errs = append(errs, senderRefusal(t, message))
		}
		for _, err := range errs {
			if expectOnly(t, name, err, c.want); !errors.Is(err, c.cause) {
				t.Errorf("%s: got %v, want the cause %v", name, err, c.cause)
			}
		}
	}
}

func TestWrongLengthsAreRefused(t *testing.T) {
	_, honest := newReceiver(t, testContext, seeded(1))
	points := slices.Concat(honest, honest)
	for _, length := range []int{0, SenderMessageSize - 1, SenderMessageSize + 1, 2 * SenderMessageSize, ReceiverMessageSize} {
		expectOnly(t, "sender's message", receiverRefusal(t, points[:length]), ErrLength)
	}
	for _, excess := range []int{-ReceiverMessageSize, -2 * pointSize, -1, 1, 2 * pointSize} {
		expectOnly(t, "receiver's message", senderRefusal(t, points[:ReceiverMessageSize+excess]), ErrLength)
	}
}
