package schnorr2018

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tutti/tutti/curve/secp256k1"
)

type aggregator func([]*PrivateKey, []byte) ([64]byte, *PublicKey, error)

var aggregators = map[string]aggregator{"naive": NaiveAggregate, "MuSig": NonInteractiveMuSig}

// fixture makes reproducible keys and messages.
type fixture struct {
	testing.TB
	rand *rand.ChaCha8
}

func newFixture(t testing.TB) fixture { return fixture{t, rand.NewChaCha8([32]byte{})} }

func (f fixture) want(got, want error) {
	f.Helper()
	if !errors.Is(got, want) {
		f.Fatalf("got error %v, want %v", got, want)
	}
}

func (f fixture) message() []byte {
	message := make([]byte, 32)
	_, err := f.rand.Read(message)
	f.want(err, nil)
	return message
}

func (f fixture) key(secret []byte) *PrivateKey {
	key, err := NewPrivateKey(secret)
	f.want(err, nil)
	return key
}

func (f fixture) entry(secret []byte) Entry {
	key, message := f.key(secret), f.message()
	signature, err := key.Sign(message)
	f.want(err, nil)
	public := key.Public().Bytes()
	return Entry{public[:], message, signature[:]}
}

func TestSignMatchesTheReference(t *testing.T) {
	f := newFixture(t)
	secrets := [][]byte{bytes32(big.NewInt(1)), bytes32(new(big.Int).Sub(order, big.NewInt(1)))}
	for range 40 {
		secrets = append(secrets, f.message())
	}
	for _, secret := range secrets {
		e := f.entry(secret)
		signature, public := referenceSign([][]byte{secret}, e.Message, false)
		if !bytes.Equal(e.Signature, signature) || !bytes.Equal(e.PublicKey, public) {
			t.Errorf("key %x: got %x, want %x under %x", secret, e, signature, public)
		}
	}
}

func TestAggregatesMatchTheReference(t *testing.T) {
	for name, aggregate := range aggregators {
		f := newFixture(t)
		for round := range 24 {
			var secrets [][]byte
			var keys []*PrivateKey
			for i := range 1 + round%6 {
				secrets = append(secrets, f.message())
				if i == 3 {
					secrets[i] = secrets[0]
				}
				keys = append(keys, f.key(secrets[i]))
			}
			message := f.message()
			signature, public, err := aggregate(keys, message)
			f.want(err, nil)
			wantSignature, wantPublic := referenceSign(secrets, message, name == "MuSig")
			if signature != [64]byte(wantSignature) || public.Bytes() != [33]byte(wantPublic) {
				t.Errorf("%s, %d keys: got %x under %x", name, len(keys), signature, public.Bytes())
			}
		}
	}
}

type invalidEntry struct {
	Entry
	want error
}

// invalidEntries breaks one condition of a valid signature at a time.
func (f fixture) invalidEntries() []invalidEntry {
	d := f.message()
	e := f.entry(d)
	key, m, r, s := e.PublicKey, e.Message, e.Signature[:32], e.Signature[32:]
	ed := new(big.Int).Mul(hashToInteger(r, key, m), integer(d))
	// 2·e·d − s answers for the negated nonce, which has the same x.
	mirrored := new(big.Int).Sub(new(big.Int).Lsh(ed, 1), integer(s))
	withS := func(s *big.Int) []byte { return slices.Concat(r, bytes32(s.Mod(s, order))) }
	zeros := make([]byte, 32)
	return []invalidEntry{
		{Entry{}, ErrPublicKeyLength},
		{Entry{key[1:], m, e.Signature}, ErrPublicKeyLength},
		{Entry{slices.Concat(key, []byte{0}), m, e.Signature}, ErrPublicKeyLength},
		{Entry{slices.Concat([]byte{key[0] + 4}, key[1:]), m, e.Signature}, secp256k1.ErrPrefix},
		{Entry{make([]byte, 33), m, e.Signature}, ErrPublicKey},
		{Entry{slices.Concat([]byte{2}, zeros), m, e.Signature}, secp256k1.ErrNotOnCurve},
		{Entry{slices.Concat([]byte{2}, bytes32(prime)), m, e.Signature}, secp256k1.ErrFieldRange},
		{Entry{key, m[1:], e.Signature}, ErrMessageLength},
		{Entry{key, slices.Concat(m, []byte{0}), e.Signature}, ErrMessageLength},
		{Entry{key, m, e.Signature[1:]}, ErrSignatureLength},
		{Entry{key, m, slices.Concat(e.Signature, []byte{0})}, ErrSignatureLength},
		{Entry{key, m, slices.Concat(bytes32(prime), s)}, ErrRRange},
		{Entry{key, m, slices.Concat(r, bytes32(order))}, ErrSRange},
		{Entry{key, m, withS(ed)}, ErrRInfinite},
		{Entry{key, m, withS(mirrored)}, ErrRNotSquare},
		{Entry{key, m, slices.Concat(zeros, s)}, ErrMismatch},
		{Entry{key, f.message(), e.Signature}, ErrMismatch},
		{Entry{slices.Concat([]byte{key[0] ^ 1}, key[1:]), m, e.Signature}, ErrMismatch},
	}
}

func TestVerifyGivesTheReason(t *testing.T) {
	f := newFixture(t)
	for i, e := range f.invalidEntries() {
		if err := Verify(e.PublicKey, e.Message, e.Signature); !errors.Is(err, e.want) {
			t.Errorf("entry %d: got %v, want %v", i, err, e.want)
		}
	}
	valid := f.entry(f.message())
	f.want(Verify(valid.PublicKey, valid.Message, valid.Signature), nil)
	f.want(new(PublicKey).Verify(valid.Message, valid.Signature), ErrPublicKey)
}

func TestBatchNamesExactlyTheInvalidEntries(t *testing.T) {
	f := newFixture(t)
	var entries []Entry
	var want []int
	for i, invalid := range f.invalidEntries() {
		for range i {
			entries = append(entries, f.entry(f.message()))
		}
		if got := VerifyBatch(entries[len(entries)-i:], 1); len(got) != 0 {
			t.Errorf("%d valid entries: %v are called invalid", i, got)
		}
		want, entries = append(want, len(entries)), append(entries, invalid.Entry)
	}
	for _, workers := range []int{0, 1, 3} {
		if got := VerifyBatch(entries, workers); !slices.Equal(got, want) {
			t.Errorf("%d workers: got %v, want %v", workers, got, want)
		}
	}
}

func TestBatchCatchesErrorsThatCancel(t *testing.T) {
	f := newFixture(t)
	entries := []Entry{f.entry(f.message()), f.entry(f.message()), f.entry(f.message())}
	for i, offset := range []int64{1, 0, -1} {
		s := entries[i].Signature[32:]
		new(big.Int).Add(integer(s), big.NewInt(offset)).FillBytes(s)
	}
	if got := VerifyBatch(entries, 1); !slices.Equal(got, []int{0, 2}) {
		t.Errorf("got %v", got)
	}
}

func TestSigningRefusals(t *testing.T) {
	f := newFixture(t)
	for _, secret := range [][]byte{nil, make([]byte, 32), bytes32(order), f.message()[1:], append(f.message(), 1)} {
		_, err := NewPrivateKey(secret)
		f.want(err, ErrPrivateKey)
	}
	_, err := GenerateKey(iotest.ErrReader(io.ErrClosedPipe))
	f.want(err, io.ErrClosedPipe)

	secret, message := f.message(), f.message()
	key := f.key(secret)
	faulty := &PrivateKey{scalar: f.key(f.message()).scalar, public: key.public}
	for signer, want := range map[*PrivateKey]error{nil: ErrPrivateKey, {}: ErrPrivateKey, faulty: ErrSelfCheck} {
		_, err = signer.Sign(message)
		f.want(err, want)
	}
	_, err = key.Sign(message[1:])
	f.want(err, ErrMessageLength)

	refusal := func(aggregate aggregator, message []byte, keys ...*PrivateKey) error {
		_, _, err := aggregate(keys, message)
		return err
	}
	for _, aggregate := range aggregators {
		f.want(refusal(aggregate, message), errNoKeys)
		f.want(refusal(aggregate, message, key, nil), ErrPrivateKey)
		f.want(refusal(aggregate, message, &PrivateKey{}, key), ErrPrivateKey)
		f.want(refusal(aggregate, nil, key, key), ErrMessageLength)
	}
	opposite := f.key(bytes32(new(big.Int).Sub(order, integer(secret))))
	f.want(refusal(NaiveAggregate, message, key, opposite), ErrKeysCancel)
}

// The warning in the package overview is true: two public signatures give the key.
func TestSigningOneMessageInTwoWaysRevealsTheKey(t *testing.T) {
	f := newFixture(t)
	secret := f.message()
	plain := f.entry(secret)
	second, public, err := NonInteractiveMuSig([]*PrivateKey{f.key(secret)}, plain.Message)
	f.want(err, nil)

	r, aggregate := second[:32], public.Bytes()
	weight := hashToInteger(bytes32(hashToInteger(plain.PublicKey)), plain.PublicKey)
	divisor := weight.Mul(weight, hashToInteger(r, aggregate[:], plain.Message))
	divisor.Sub(divisor, hashToInteger(r, plain.PublicKey, plain.Message))
	d := new(big.Int).Sub(integer(second[32:]), integer(plain.Signature[32:]))
	d.Mul(d, divisor.ModInverse(divisor, order)).Mod(d, order)
	if !bytes.Equal(bytes32(d), secret) {
		t.Errorf("recovered %x, want %x", d, secret)
	}
}

func TestNilArgumentsAreErrors(t *testing.T) {
	f := newFixture(t)
	valid := f.entry(f.message())
	var noKey *PrivateKey
	var noPublic *PublicKey
	_, err := GenerateKey(nil)
	f.want(err, ErrRandomness)
	f.want(noPublic.Verify(valid.Message, valid.Signature), ErrPublicKey)
	f.want(noKey.Public().Verify(valid.Message, valid.Signature), ErrPublicKey)
	if noKey.Bytes() != [32]byte{} || noPublic.Bytes() != [33]byte{} {
		t.Error("a nil key has a value")
	}
}

func TestPrivateKeyIsNotPrinted(t *testing.T) {
	f := newFixture(t)
	secret := bytes.Repeat([]byte{0x11}, 32)
	key := f.key(secret)
	nested := struct {
		value   PrivateKey
		pointer *PrivateKey
	}{*key, key}
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%d", "%x"} {
		if got := fmt.Sprintf(verb, key); got != "schnorr2018.PrivateKey(hidden)" {
			t.Errorf("%s prints %s", verb, got)
		}
		got := fmt.Sprintf(verb, nested)
		for _, leak := range []string{"11111111", "17 17 17", fmt.Sprint(uint64(0x1111111111111111))} {
			if strings.Contains(got, leak) {
				t.Errorf("%s prints %s", verb, got)
			}
		}
	}
}

func FuzzVerifiersAgree(f *testing.F) {
	fixture := newFixture(f)
	valid := fixture.entry(fixture.message())
	for _, e := range append(fixture.invalidEntries(), invalidEntry{Entry: valid}) {
		f.Add(e.PublicKey, e.Message, e.Signature)
	}
	f.Fuzz(func(t *testing.T, publicKey, message, signature []byte) {
		want := referenceVerify(publicKey, message, signature)
		if err := Verify(publicKey, message, signature); (err == nil) != want {
			t.Errorf("Verify says %v, the reference %v", err, want)
		}
		invalid := VerifyBatch([]Entry{valid, {publicKey, message, signature}, valid}, 1)
		if want && len(invalid) != 0 || !want && !slices.Equal(invalid, []int{1}) {
			t.Errorf("VerifyBatch says %v, the reference %v", invalid, want)
		}
	})
}
