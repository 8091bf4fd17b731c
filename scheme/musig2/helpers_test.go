package musig2

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2"

	"github.com/tutti/tutti/curve/secp256k1"
)

var (
	groupOrder = [32]byte(btcec.S256().N.Bytes())
	fieldPrime = [32]byte(btcec.S256().P.Bytes())
)

func seeded(seed uint64) *rand.ChaCha8 {
	var key [32]byte
	binary.BigEndian.PutUint64(key[:], seed)
	return rand.NewChaCha8(key)
}

// must unwraps the result of a step that the test does not expect to fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func errorOfPair[T, U any](_ T, _ U, err error) error { return err }

// run is a group that has finished the first round.
type run struct {
	rand         *rand.ChaCha8
	secrets      []*SecretKey
	keys         []PublicKey
	key          *Key
	message      []byte
	secretNonces []*SecretNonce
	nonces       []PublicNonce
}

func newRun(seed uint64, signers int, options ...Option) *run {
	source := seeded(seed)
	secrets := make([]*SecretKey, signers)
	for i := range secrets {
		secrets[i] = must(GenerateKey(source))
	}
	return newRunOf(source, secrets, options...)
}

func newRunOf(source *rand.ChaCha8, secrets []*SecretKey, options ...Option) *run {
	r := &run{rand: source, secrets: secrets, message: []byte("a message of exactly 32 bytes...")}
	for _, secret := range secrets {
		r.keys = append(r.keys, secret.PublicKey())
	}
	r.key = must(AggregateKeys(r.keys, options...))
	r.drawNonces()
	return r
}

func (r *run) drawNonces() {
	r.secretNonces, r.nonces = nil, nil
	for i, secret := range r.secrets {
		nonce, public, err := GenerateNonce(r.rand, r.keys[i], NonceInputs{SecretKey: secret})
		r.secretNonces = append(r.secretNonces, must(nonce, err))
		r.nonces = append(r.nonces, public)
	}
}

// session returns a new session, which has verified nothing yet.
func (r *run) session() *Session { return must(NewSession(r.key, r.nonces, r.message)) }

// blindSession returns a new session that knows only the aggregate nonce.
func (r *run) blindSession() *Session {
	return must(NewSessionFromAggregate(r.key, must(AggregateNonces(r.nonces)), r.message))
}

func (r *run) signAll(session *Session) []Partial {
	partials := make([]Partial, len(r.secrets))
	for i, secret := range r.secrets {
		partials[i] = must(session.Sign(r.secretNonces[i], secret))
	}
	return partials
}

func (r *run) random32() (out [32]byte) {
	must(r.rand.Read(out[:]))
	return out
}

func scalarOf(encoded [32]byte) *secp256k1.Scalar {
	return new(secp256k1.Scalar).SetReducedBytes(&encoded)
}

func negated(encoded [32]byte) [32]byte {
	return new(secp256k1.Scalar).Neg(scalarOf(encoded)).Bytes()
}

func plus(a, b [32]byte) [32]byte {
	return new(secp256k1.Scalar).Add(scalarOf(a), scalarOf(b)).Bytes()
}

var one = [32]byte{31: 1}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	var blamed *ContributionError
	if !errors.Is(got, want) || errors.As(got, &blamed) {
		t.Errorf("got error %q, want %q and no blame", got, want)
	}
}

func wantBlame(t *testing.T, got error, contribution Contribution, cause error, signers ...int) {
	t.Helper()
	var blamed *ContributionError
	if !errors.As(got, &blamed) || blamed.Contribution != contribution ||
		!slices.Equal(blamed.Signers, signers) || !errors.Is(got, cause) {
		t.Errorf("got error %q, want an invalid %s from %v: %v", got, contribution, signers, cause)
	}
}

type badPoint struct {
	name    string
	encoded [33]byte
	cause   error
}

func badPoints() []badPoint {
	generator := secp256k1.Generator()
	wrongPrefix := generator.Compressed()
	wrongPrefix[0] = 4
	// p+1 would wrap around to 1, which is on the curve.
	beyondField := [33]byte(append([]byte{2}, fieldPrime[:]...))
	beyondField[32]++
	return []badPoint{
		{"wrong prefix", wrongPrefix, secp256k1.ErrPrefix},
		{"x beyond the field", beyondField, secp256k1.ErrFieldRange},
		{"off the curve", [33]byte{2}, secp256k1.ErrNotOnCurve},
		{"infinity", [33]byte{}, secp256k1.ErrPrefix},
	}
}
