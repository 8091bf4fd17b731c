package musig2

import (
	"bytes"
	"crypto/rand"
	"io"
	"testing"
	"testing/iotest"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/internal/base/taghash"
	"github.com/tutti/tutti/observe"
)

func stuck() io.Reader { return bytes.NewReader(one[:]) }

func wantDistinctHalves(t *testing.T, nonces map[string]PublicNonce) {
	t.Helper()
	seen := map[[33]byte]string{}
	for name, nonce := range nonces {
		for _, half := range [][33]byte{[33]byte(nonce[:33]), [33]byte(nonce[33:])} {
			if other, ok := seen[half]; ok {
				t.Errorf("%q and %q share a nonce point", name, other)
			}
			seen[half] = name
		}
	}
}

func TestNonceChangesWithRandomnessAndWithEveryInput(t *testing.T) {
	r := newRun(1, 2)
	generate := func(source io.Reader, signer int, inputs NonceInputs) PublicNonce {
		_, public, err := GenerateNonce(source, r.keys[signer], inputs)
		return must(public, err)
	}
	all := NonceInputs{r.secrets[0], r.key.XOnly(), r.message, []byte("run")}
	wantDistinctHalves(t, map[string]PublicNonce{
		"all inputs":       generate(rand.Reader, 0, all),
		"all inputs again": generate(rand.Reader, 0, all),
		"no inputs":        generate(stuck(), 0, NonceInputs{}),
		"other signer":     generate(stuck(), 1, NonceInputs{}),
		"secret key":       generate(stuck(), 0, NonceInputs{SecretKey: r.secrets[0]}),
		"aggregate key":    generate(stuck(), 0, NonceInputs{AggregateKey: r.key.XOnly()}),
		"empty message":    generate(stuck(), 0, NonceInputs{Message: []byte{}}),
		"message a":        generate(stuck(), 0, NonceInputs{Message: []byte("a")}),
		"message b":        generate(stuck(), 0, NonceInputs{Message: []byte("b")}),
		"session id a":     generate(stuck(), 0, NonceInputs{Extra: []byte("a")}),
		"session id b":     generate(stuck(), 0, NonceInputs{Extra: []byte("b")}),
	})
}

func TestFailingRandomnessIsAnError(t *testing.T) {
	r := newRun(2, 2)
	for cause, source := range map[error]func() io.Reader{
		io.ErrClosedPipe:    func() io.Reader { return iotest.ErrReader(io.ErrClosedPipe) },
		io.ErrUnexpectedEOF: func() io.Reader { return io.LimitReader(stuck(), 31) },
	} {
		for _, err := range []error{
			errorOfPair(GenerateNonce(source(), r.keys[0], NonceInputs{SecretKey: r.secrets[0]})),
			errorOfPair(SignDeterministic(source(), r.secrets[0], r.key, AggregateNonce(r.nonces[1]), nil)),
		} {
			wantError(t, err, ErrRandomness)
			wantError(t, err, cause)
		}
	}
}

func TestZeroRandomnessNeedsTheSecretKey(t *testing.T) {
	r := newRun(9, 1)
	generate := func(random [32]byte, secret *SecretKey) error {
		inputs := NonceInputs{secret, r.key.XOnly(), r.message, []byte("run")}
		return errorOfPair(GenerateNonce(bytes.NewReader(random[:]), r.keys[0], inputs))
	}
	wantError(t, generate([32]byte{}, nil), ErrRandomness)
	for _, err := range []error{generate([32]byte{}, r.secrets[0]), generate([32]byte{0: 1}, nil), generate(one, nil)} {
		if err != nil {
			t.Error(err)
		}
	}
}

func TestGenerateNonceRefusesAnotherSignersSecret(t *testing.T) {
	r := newRun(3, 2)
	wantError(t, errorOfPair(GenerateNonce(r.rand, r.keys[0], NonceInputs{SecretKey: r.secrets[1]})), errNonceKeyMismatch)
}

func TestInvalidNonceIsBlamedOnItsSender(t *testing.T) {
	for _, bad := range badPoints() {
		t.Run(bad.name, func(t *testing.T) {
			for half := range 2 {
				r := newRun(4, 3)
				copy(r.nonces[1][33*half:], bad.encoded[:])
				wantBlame(t, errorOf(AggregateNonces(r.nonces)), ContributionPublicNonce, bad.cause, 1)
				wantBlame(t, errorOf(NewSession(r.key, r.nonces, nil)), ContributionPublicNonce, bad.cause, 1)

				sum := AggregateNonce(r.nonces[1])
				wantBlame(t, errorOfPair(SignDeterministic(nil, r.secrets[0], r.key, sum, nil)), ContributionOtherNonces, bad.cause)
				if err := errorOf(NewSessionFromAggregate(r.key, sum, nil)); bad.encoded != [33]byte{} {
					wantBlame(t, err, ContributionAggregateNonce, bad.cause)
				} else if err != nil {
					t.Errorf("an infinite half of an aggregate nonce is legal: %v", err)
				}
			}
		})
	}
}

func TestSenderOfTwoInvalidHalvesIsNamedOnce(t *testing.T) {
	r := newRun(5, 3)
	r.nonces[0], r.nonces[2] = PublicNonce{}, PublicNonce{}
	wantBlame(t, errorOf(AggregateNonces(r.nonces)), ContributionPublicNonce, secp256k1.ErrPrefix, 0, 2)
}

func TestSignerWhoCancelsTheNoncesIsFound(t *testing.T) {
	for _, halves := range [][]int{{0}, {1}, {0, 1}} {
		r := newRun(6, 2)
		for _, half := range halves {
			copy(r.nonces[1][33*half:33*half+33], r.nonces[0][33*half:])
			r.nonces[1][33*half] ^= 1
		}
		session := r.session()
		sum := session.AggregateNonce()
		if [33]byte(sum[33*halves[0]:]) != [33]byte{} {
			t.Errorf("halves %v: aggregate nonce %x", halves, sum)
		}
		generator := secp256k1.Generator()
		if isG := session.finalNonce.Compressed() == generator.Compressed(); isG != (len(halves) == 2) {
			t.Errorf("halves %v: final nonce is the generator: %v", halves, isG)
		}
		honest := must(r.blindSession().Sign(r.secretNonces[0], r.secrets[0]))
		wantBlame(t, errorOf(session.Aggregate([]Partial{honest, negated(honest)})), ContributionPartial, ErrPartialMismatch, 1)
	}
}

func TestDeterministicNonceChangesWithEveryInput(t *testing.T) {
	r := newRun(7, 3)
	sign := func(source io.Reader, signer int, key *Key, others int, message string) PublicNonce {
		nonce, _, err := SignDeterministic(source, r.secrets[signer], key, AggregateNonce(r.nonces[others]), []byte(message))
		return must(nonce, err)
	}
	base := sign(nil, 0, r.key, 2, "a")
	if base != sign(nil, 0, r.key, 2, "a") {
		t.Error("equal inputs give different nonces")
	}
	wantDistinctHalves(t, map[string]PublicNonce{
		"base":         base,
		"randomness":   sign(stuck(), 0, r.key, 2, "a"),
		"signer":       sign(nil, 1, r.key, 2, "a"),
		"group":        sign(nil, 0, must(AggregateKeys(r.keys[:2])), 2, "a"),
		"tweak":        sign(nil, 0, must(r.key.TweakPlain(one)), 2, "a"),
		"other nonces": sign(nil, 0, r.key, 1, "a"),
		"message":      sign(nil, 0, r.key, 2, "b"),
	})
}

func TestDeterministicSignRefusals(t *testing.T) {
	r := newRun(8, 2)
	wantBlame(t, errorOfPair(SignDeterministic(nil, r.secrets[0], r.key, AggregateNonce{}, nil)), ContributionOtherNonces, secp256k1.ErrPrefix)
	outsider := must(GenerateKey(r.rand))
	wantError(t, errorOfPair(SignDeterministic(nil, outsider, r.key, AggregateNonce(r.nonces[1]), nil)), ErrNotASigner)
}

// Each fault leaves the nonce as it is, and passes once the first session exists.
func TestDeterministicSignWithholdsThePartialOfAFaultySession(t *testing.T) {
	for name, inject := range map[string]func(*Key) (repair func()){
		"b, and with it R and e": func(*Key) func() {
			sound := nonceCoefficientHash
			nonceCoefficientHash = taghash.New("fault")
			return func() { nonceCoefficientHash = sound }
		},
		"the key's sign": func(key *Key) func() {
			sound := key.negated
			key.negated ^= 1
			return func() { key.negated = sound }
		},
	} {
		t.Run(name, func(t *testing.T) {
			var repair func()
			r := newRun(10, 2, WithObserver(func(v observe.Value) {
				switch v.Name {
				case "session/e":
					repair()
				case "sign/partial":
					t.Error("the observer saw the partial")
				}
			}))
			repair = inject(r.key)
			defer repair()
			nonce, partial, err := SignDeterministic(nil, r.secrets[0], r.key, AggregateNonce(r.nonces[1]), r.message)
			wantError(t, err, ErrSelfCheck)
			if nonce != (PublicNonce{}) || partial != (Partial{}) {
				t.Errorf("released %x and %x", nonce, partial)
			}
		})
	}
}
