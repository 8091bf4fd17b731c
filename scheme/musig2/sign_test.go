package musig2

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tutti/tutti/internal/crypto/secnonce"
)

func exported(nonce *SecretNonce) [secnonce.Size]byte {
	encoded, _ := secnonce.Export((*secnonce.Handle)(nonce))
	return encoded
}

func imported(encoded [secnonce.Size]byte) *SecretNonce {
	return (*SecretNonce)(secnonce.Import(encoded))
}

func TestNonceAndItsCopiesSignOnce(t *testing.T) {
	r := newRun(1, 2)
	nonce := r.secretNonces[0]
	duplicate := *nonce
	must(r.session().Sign(nonce, r.secrets[0]))
	wantError(t, errorOf(r.session().Sign(nonce, r.secrets[0])), ErrNonceSpent)
	wantError(t, errorOf(r.session().Sign(&duplicate, r.secrets[0])), ErrNonceSpent)
}

func TestSignErasesTheNonceWhetherOrNotItSucceeds(t *testing.T) {
	r := newRun(8, 2)
	for signer, session := range []*Session{r.session(), nil} {
		content := secnonce.Spend((*secnonce.Handle)(r.secretNonces[signer]))
		_, err := session.Sign((*SecretNonce)(secnonce.New(content)), r.secrets[signer])
		if (err == nil) != (session != nil) {
			t.Fatalf("signer %d: %v", signer, err)
		}
		if content.Scalars != [2][32]byte{} {
			t.Errorf("signer %d: the nonce is still in memory", signer)
		}
	}
}

func TestRacingCallsYieldOnePartial(t *testing.T) {
	r := newRun(2, 2)
	for range 20 {
		r.drawNonces()
		var signed atomic.Int32
		var racers sync.WaitGroup
		start := make(chan struct{})
		for i := range 8 {
			session, duplicate := must(NewSession(r.key, r.nonces, []byte{byte(i)})), *r.secretNonces[0]
			racers.Go(func() {
				<-start
				if _, err := session.Sign(&duplicate, r.secrets[0]); err == nil {
					signed.Add(1)
				} else {
					wantError(t, err, ErrNonceSpent)
				}
			})
		}
		close(start)
		racers.Wait()
		if signed.Load() != 1 {
			t.Fatalf("%d partials from one nonce", signed.Load())
		}
	}
}

func TestSignersShareASessionConcurrently(t *testing.T) {
	r := newRun(3, 6)
	session, partials := r.session(), make([]Partial, 6)
	var signers sync.WaitGroup
	for i := range partials {
		signers.Go(func() { partials[i] = must(session.Sign(r.secretNonces[i], r.secrets[i])) })
		signers.Go(func() {
			wantBlame(t, session.VerifyPartial(i, one), ContributionPartial, ErrPartialMismatch, i)
		})
	}
	signers.Wait()
	verifyWithBtcec(t, r, must(session.Aggregate(partials)))
}

func TestRefusedSignReleasesNothingAndSpendsTheNonce(t *testing.T) {
	tests := map[string]struct {
		want    error
		arrange func(r *run) (*Session, *SecretKey)
	}{
		"nil session":    {ErrUninitialized, func(r *run) (*Session, *SecretKey) { return nil, r.secrets[0] }},
		"nil secret key": {ErrUninitialized, func(r *run) (*Session, *SecretKey) { return r.session(), nil }},
		"another signer's key": {errNonceKeyMismatch, func(r *run) (*Session, *SecretKey) {
			return r.blindSession(), r.secrets[1]
		}},
		"own key absent": {ErrNotASigner, func(r *run) (*Session, *SecretKey) {
			r.key = must(AggregateKeys(r.keys[1:]))
			return r.blindSession(), r.secrets[0]
		}},
		"own nonce absent": {ErrNonceNotInSession, func(r *run) (*Session, *SecretKey) {
			r.nonces[0] = r.nonces[1]
			return r.session(), r.secrets[0]
		}},
		"own nonce at another position": {ErrNonceNotInSession, func(r *run) (*Session, *SecretKey) {
			r.nonces[0], r.nonces[1] = r.nonces[1], r.nonces[0]
			return r.session(), r.secrets[0]
		}},
		"fault in the secret key": {ErrSelfCheck, func(r *run) (*Session, *SecretKey) {
			return r.session(), &SecretKey{scalar: r.secrets[1].scalar, public: r.keys[0]}
		}},
		"fault in the secret key, aggregate nonce only": {ErrSelfCheck, func(r *run) (*Session, *SecretKey) {
			return r.blindSession(), &SecretKey{scalar: r.secrets[1].scalar, public: r.keys[0]}
		}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			r := newRun(4, 3)
			proper := r.session()
			session, secret := test.arrange(r)
			partial, err := session.Sign(r.secretNonces[0], secret)
			wantError(t, err, test.want)
			if partial != (Partial{}) {
				t.Errorf("released %x", partial)
			}
			wantError(t, errorOf(proper.Sign(r.secretNonces[0], r.secrets[0])), ErrNonceSpent)
		})
	}
}

func TestCopyingASignersNonceDoesNotStopThatSigner(t *testing.T) {
	r := newRun(5, 3)
	r.nonces[0], r.nonces[2] = r.nonces[1], r.nonces[1]
	partial := must(r.session().Sign(r.secretNonces[1], r.secrets[1]))
	wantBlame(t, errorOf(r.session().Aggregate([]Partial{partial, partial, partial})), ContributionPartial, ErrPartialMismatch, 0, 2)
}

func TestStoredNonceSignsOnlyIfBothHalvesAreInRange(t *testing.T) {
	r := newRun(6, 1)
	stored := exported(r.secretNonces[0])
	wantError(t, errorOf(r.session().Sign(r.secretNonces[0], r.secrets[0])), ErrNonceSpent)
	beyond := groupOrder
	beyond[31]++
	for half := range 2 {
		for _, scalar := range [][32]byte{{}, groupOrder, beyond} {
			damaged := stored
			copy(damaged[32*half:], scalar[:])
			wantError(t, errorOf(r.blindSession().Sign(imported(damaged), r.secrets[0])), ErrNonceRange)
		}
	}
	r.secretNonces[0] = imported(stored)
	verifyWithBtcec(t, r, must(r.session().Aggregate(r.signAll(r.session()))))
}

func TestNilAndZeroValuesAreErrors(t *testing.T) {
	r := newRun(7, 2)
	sum := AggregateNonce(r.nonces[0])
	errs := []error{
		errorOf(GenerateKey(nil)),
		errorOfPair(GenerateNonce(nil, r.keys[0], NonceInputs{})),
		errorOfPair(GenerateNonce(r.rand, PublicKey{}, NonceInputs{})),
		errorOfPair(GenerateNonce(r.rand, r.keys[0], NonceInputs{SecretKey: &SecretKey{}})),
	}
	for _, key := range []*Key{nil, {}} {
		errs = append(errs,
			errorOf(key.TweakPlain(one)), errorOf(key.TweakXOnly(one)), errorOf(key.TweakTaproot(nil)),
			errorOf(NewSession(key, r.nonces, nil)), errorOf(NewSessionFromAggregate(key, sum, nil)),
			errorOfPair(SignDeterministic(nil, r.secrets[0], key, sum, nil)))
		if key.XOnly() != [32]byte{} || key.Plain() != (PublicKey{}) || key.Signers() != nil {
			t.Error("an empty key has a value")
		}
	}
	for i, secret := range []*SecretKey{nil, {}} {
		errs = append(errs,
			errorOf(r.session().Sign(r.secretNonces[i], secret)),
			errorOfPair(SignDeterministic(nil, secret, r.key, sum, nil)))
		if secret.Bytes() != [32]byte{} || secret.PublicKey() != (PublicKey{}) {
			t.Error("an empty secret key has a value")
		}
	}
	r.drawNonces()
	for i, session := range []*Session{nil, {}} {
		errs = append(errs,
			errorOf(session.Sign(r.secretNonces[i], r.secrets[i])),
			session.VerifyPartial(0, one), errorOf(session.Aggregate(nil)))
		if session.AggregateNonce() != (AggregateNonce{}) {
			t.Error("an empty session has a nonce")
		}
	}
	for _, nonce := range []*SecretNonce{nil, {}} {
		errs = append(errs, errorOf(r.session().Sign(nonce, r.secrets[0])))
	}
	for _, err := range errs {
		wantError(t, err, ErrUninitialized)
	}
}
