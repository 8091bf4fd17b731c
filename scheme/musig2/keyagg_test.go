package musig2

import (
	"bytes"
	"io"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/tutti/tutti/curve/secp256k1"
)

func TestInvalidKeyIsBlamedOnItsOwner(t *testing.T) {
	for _, bad := range badPoints() {
		t.Run(bad.name, func(t *testing.T) {
			for signer := range 3 {
				keys := newRun(1, 3).keys
				keys[signer] = bad.encoded
				wantBlame(t, errorOf(AggregateKeys(keys)), ContributionPublicKey, bad.cause, signer)
			}
		})
	}
}

func TestEveryInvalidKeyIsNamedWithItsCause(t *testing.T) {
	keys, bad := newRun(1, 4).keys, badPoints()
	keys[1], keys[3] = bad[0].encoded, bad[2].encoded
	err := errorOf(AggregateKeys(keys))
	wantBlame(t, err, ContributionPublicKey, bad[0].cause, 1, 3)
	wantBlame(t, err, ContributionPublicKey, bad[2].cause, 1, 3)
}

func TestRogueKeyDoesNotTakeOverTheGroup(t *testing.T) {
	r := newRun(2, 2)
	victim, target := r.key.group.points[0], r.key.group.points[1]
	var difference secp256k1.Point
	difference.VarTimeAddAffine(difference.SetAffine(&target), victim.Neg(&victim))
	rogue := PublicKey(new(secp256k1.Affine).SetPoint(&difference).Compressed())
	for _, keys := range [][]PublicKey{{r.keys[0], rogue}, {rogue, r.keys[0]}} {
		if must(AggregateKeys(keys)).XOnly() == target.X() {
			t.Error("the aggregate is the attacker's own key")
		}
	}
}

// Real coefficients cancel only with negligible probability, so they are replaced.
func TestInfiniteAggregateKeyIsRefused(t *testing.T) {
	key := newRun(3, 1).keys[0]
	g := must(AggregateKeys([]PublicKey{key, key})).group
	g.coefficients[1].Neg(&g.coefficients[0])
	wantError(t, errorOf(g.sum()), ErrInfiniteKey)
}

func TestDuplicateKeysSignAndAreBlamedSeparately(t *testing.T) {
	base := newRun(4, 2)
	a, b := base.secrets[0], base.secrets[1]
	for _, secrets := range [][]*SecretKey{{a, a, a}, {a, b, b}, {a, b, a, b}} {
		r := newRunOf(base.rand, secrets)
		session := r.session()
		partials := r.signAll(session)
		verifyWithBtcec(t, r, must(r.session().Aggregate(partials)))
		partials[2] = partials[0]
		wantBlame(t, errorOf(session.Aggregate(partials)), ContributionPartial, ErrPartialMismatch, 2)
	}
}

func TestSortKeysReturnsASortedCopy(t *testing.T) {
	keys := newRun(5, 8).keys
	before := slices.Clone(keys)
	sorted := SortKeys(keys)
	if !slices.Equal(keys, before) {
		t.Error("the argument changed")
	}
	if !slices.IsSortedFunc(sorted, func(a, b PublicKey) int { return bytes.Compare(a[:], b[:]) }) {
		t.Error("not sorted")
	}
	slices.Reverse(keys)
	if !slices.Equal(SortKeys(keys), sorted) {
		t.Error("the result depends on the order of the argument")
	}
	if must(AggregateKeys(keys)).XOnly() == must(AggregateKeys(before)).XOnly() {
		t.Error("AggregateKeys ignores the order")
	}
}

func TestSecretKeyEncoding(t *testing.T) {
	beyond := groupOrder
	beyond[31]++
	for _, secret := range [][32]byte{{}, groupOrder, beyond} {
		wantError(t, errorOf(NewSecretKey(secret[:])), ErrSecretKeyRange)
	}
	for _, length := range []int{0, 31, 33} {
		wantError(t, errorOf(NewSecretKey(bytes.Repeat([]byte{1}, length))), ErrLength)
	}
	for _, secret := range [][32]byte{one, negated(one)} {
		if got := must(NewSecretKey(secret[:])).Bytes(); got != secret {
			t.Errorf("key %x reads back as %x", secret, got)
		}
	}
	wantError(t, errorOf(GenerateKey(iotest.ErrReader(io.ErrClosedPipe))), ErrRandomness)
}

func TestTweakRefusals(t *testing.T) {
	r := newRun(6, 1)
	wantError(t, errorOf(r.key.TweakPlain(groupOrder)), ErrTweakRange)
	wantError(t, errorOf(r.key.TweakXOnly(groupOrder)), ErrTweakRange)
	for _, length := range []int{1, 31, 33} {
		wantError(t, errorOf(r.key.TweakTaproot(make([]byte, length))), ErrLength)
	}

	var logarithm secp256k1.Scalar
	logarithm.Mul(scalarOf(r.secrets[0].Bytes()), &r.key.group.coefficients[0])
	wantError(t, errorOf(r.key.TweakPlain(negated(logarithm.Bytes()))), ErrInfiniteKey)
	logarithm.CondNeg(&logarithm, r.key.point.OddY())
	wantError(t, errorOf(r.key.TweakXOnly(negated(logarithm.Bytes()))), ErrInfiniteKey)
}

func TestSignerWithTheOtherKindOfTweakIsBlamed(t *testing.T) {
	r := newRun(7, 3)
	for r.key.point.OddY() == 0 { // the two kinds differ only for an odd key
		r.key = must(r.key.TweakPlain(one))
	}
	tweak := r.random32()
	mistaken := must(NewSession(must(r.key.TweakPlain(tweak)), r.nonces, r.message))
	r.key = must(r.key.TweakXOnly(tweak))
	var partials []Partial
	for i, session := range []*Session{r.session(), mistaken, r.session()} {
		partials = append(partials, must(session.Sign(r.secretNonces[i], r.secrets[i])))
	}
	wantBlame(t, errorOf(r.session().Aggregate(partials)), ContributionPartial, ErrPartialMismatch, 1)
}

func TestKeyAndSessionKeepTheirOwnCopies(t *testing.T) {
	r := newRun(8, 2)
	message, keys := slices.Clone(r.message), slices.Clone(r.keys)
	session := r.session()
	must(r.key.TweakTaproot(nil))
	clear(r.key.Signers())
	clear(r.keys)
	clear(r.nonces)
	clear(r.message)
	r.message = message
	verifyWithBtcec(t, r, must(session.Aggregate(r.signAll(session))))
	if !slices.Equal(r.key.Signers(), keys) {
		t.Error("the key's signers changed")
	}
}
