package bip445

import (
	"bytes"
	"crypto/rand"
	"slices"
	"testing"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/crypto/independent"
	"github.com/tutti/tutti/scheme/frost"
	"github.com/tutti/tutti/scheme/frost/internal/frosttest"
	"github.com/tutti/tutti/share"
)

var (
	message = []byte("a message")
	refuses = frosttest.Refuses
)

func must[T any](value T, err error) T { return frosttest.Must(value, err) }

func deal() (public *share.Public, signers []*Signer) {
	for _, own := range frosttest.Deal(curve.Secp256k1, 2, 4) {
		public, signers = own.Public(), append(signers, must(NewSigner(own)))
	}
	return public, signers
}

func commit(signer *Signer) (*Nonce, []byte) {
	nonce, commitment, err := Commit(rand.Reader, NonceInputs{Signer: signer})
	return nonce, must(commitment, err)
}

func TestKeyMaterialIsChecked(t *testing.T) {
	public, s := deal()
	parse := func(threshold, holders, second, secondShare int) (any, error) {
		return ParseQuorum(public.Key(), holders, threshold, []int{0, second}, [][]byte{s[0].PublicShare(), s[secondShare].PublicShare()})
	}
	must(parse(2, 4, 3, 3))
	must(parse(2, 128, 3, 3))
	refuses(t, frost.ErrSignerRange)(parse(2, 3, 3, 3))
	refuses(t, frost.ErrDuplicateSigner)(parse(2, 4, 0, 0))
	refuses(t, frost.ErrKeyMismatch)(parse(2, 4, 3, 2))
	refuses(t, frost.ErrThreshold)(parse(0, 4, 3, 3))
	refuses(t, frost.ErrThreshold)(parse(5, 4, 3, 3))
	refuses(t, frost.ErrThreshold)(parse(2, 129, 3, 3))
	refuses(t, frost.ErrSignerRange)(ParseSigner(-1, frosttest.Scalar(curve.Secp256k1))) // it would sit at zero

	imported := must(share.New(curve.Secp256k1, 1, [][]byte{position(8).Bytes()}, [][]byte{s[0].PublicShare()}, 0, s[0].core.Secret().Bytes(), [32]byte{}))
	refuses(t, ErrPosition)(NewSigner(imported))
	refuses(t, ErrPosition)(NewQuorum(imported.Public(), []int{0}))
}

// Random keys and tweaks cover every combination of signs.
func TestTweakedRunWithADeterministicLastSigner(t *testing.T) {
	for modes := range 32 {
		public, s := deal()
		quorum, want := must(NewQuorum(public, []int{3, 1})), must(group.ParsePoint(public.Key()))
		for bit := range 3 {
			tweak, apply := frosttest.Scalar(curve.Secp256k1), quorum.TweakPlain
			if modes>>bit&1 == 1 {
				want, apply = must(group.ParsePoint(append([]byte{2}, want.Bytes()[1:]...))), quorum.TweakXOnly
			}
			quorum, want = must(apply(tweak)), want.Add(group.BaseMul(must(group.ParseScalar(tweak))))
		}
		nonce, first := commit(s[3])
		last, lastShare, err := quorum.SignDeterministic(s[1], first, message, nil)
		session := must(quorum.NewSession([][]byte{first, must(last, err)}, message))
		signature := must(session.Aggregate([][]byte{must(session.Sign(nonce, s[3])), lastShare}))
		if valid, by := independent.VerifyBIP340(want.Bytes()[1:], message, signature); !valid || !bytes.Equal(quorum.PlainKey(), want.Bytes()) {
			t.Errorf("modes %b: rejected by %s", modes, by)
		}
	}
}

func TestDeterministicNonceIsBoundToEveryInput(t *testing.T) {
	public, s := deal()
	_, others := commit(s[1])
	_, different := commit(s[1])
	of := func(ids ...int) *Quorum { return must(NewQuorum(public, ids)) }
	sign := func(q *Quorum, signer *Signer, others, message []byte, aux *[32]byte) ([]byte, error) {
		commitment, signed, err := q.SignDeterministic(signer, others, message, aux)
		return slices.Concat(commitment, signed), err
	}
	base := must(sign(of(0, 1, 2), s[0], others, message, nil))
	if !bytes.Equal(base, must(sign(of(2, 0, 1), s[0], others, message, nil))) {
		t.Error("the order of the signers matters")
	}
	for input, got := range map[string][]byte{
		"signer set":   must(sign(of(0, 1, 3), s[0], others, message, nil)),
		"signer count": must(sign(of(0, 1), s[0], others, message, nil)),
		"tweak":        must(sign(must(of(0, 1, 2).TweakPlain(position(0).Bytes())), s[0], others, message, nil)),
		"other nonces": must(sign(of(0, 1, 2), s[0], different, message, nil)),
		"message":      must(sign(of(0, 1, 2), s[0], others, nil, nil)),
		"aux":          must(sign(of(0, 1, 2), s[0], others, message, &[32]byte{})),
	} {
		if bytes.Equal(got[:33], base[:33]) {
			t.Errorf("the nonce ignores the %s", input)
		}
	}
	refuses(t, curve.ErrLength)(sign(of(0, 1), s[0], nil, message, nil))

	// With threshold 1 all holders have one secret, and only the identifier differs.
	equal := frosttest.Deal(curve.Secp256k1, 1, 2)
	both := must(NewQuorum(equal[0].Public(), []int{0, 1}))
	if bytes.Equal(must(sign(both, must(NewSigner(equal[0])), others, message, nil))[:33], must(sign(both, must(NewSigner(equal[1])), others, message, nil))[:33]) {
		t.Error("the nonce ignores the signer's identifier")
	}
}

func TestCancellingCommitmentIsBlamed(t *testing.T) {
	public, s := deal()
	nonce, honest := commit(s[0])
	cancelling := bytes.Clone(honest)
	cancelling[0] ^= 1
	cancelling[33] ^= 1
	session := must(must(NewQuorum(public, []int{0, 1})).NewSession([][]byte{honest, cancelling}, message))
	signed := must(session.Sign(nonce, s[0]))
	refuses(t, frost.ErrShareMismatch, 1)(session.Aggregate([][]byte{signed, signed}))
	refuses(t, frost.ErrNonceSpent)(session.Sign(nonce, s[0]))
}

func TestAggregateSessionReleasesNoBadSignature(t *testing.T) {
	public, s := deal()
	nonce, commitment := commit(s[0])
	session := must(must(NewQuorum(public, []int{0, 1})).NewSessionFromAggregate(commitment, message))
	signed := must(session.Sign(nonce, s[0]))
	refuses(t, frost.ErrInvalidSignature)(session.Aggregate([][]byte{signed, signed}))
	refuses(t, frost.ErrUninitialized)(nil, session.VerifyShare(0, signed))
}

func TestBrokenRandomnessIsRefused(t *testing.T) {
	for _, available := range []int{31, 32} {
		_, commitment, err := Commit(bytes.NewReader(make([]byte, available)), NonceInputs{})
		refuses(t, frost.ErrRandomness)(commitment, err)
	}
}

// Both keys would get one nonce, under opposite challenges.
func TestDeterministicSigningRefusesTheNegatedKey(t *testing.T) {
	public, s := deal()
	negated := must(group.ParsePoint(public.Key())).Neg()
	// The key of holders 0 and 1 is twice the first share less the second.
	own := s[0].core.Public
	quorum := must(ParseQuorum(negated.Bytes(), 4, 2, []int{0, 1}, [][]byte{own.Bytes(), own.Add(own).Sub(negated).Bytes()}))
	_, others := commit(s[1])
	parsed := must(ParseSigner(0, s[0].core.Secret().Bytes()))
	for _, signer := range []*Signer{s[0], parsed, parsed.WithGroupKey(public.Key())} {
		_, signatureShare, err := quorum.SignDeterministic(signer, others, message, nil)
		refuses(t, frost.ErrKeyMismatch)(signatureShare, err)
	}
}
