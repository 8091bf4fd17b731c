package zk

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/sim/adversary"
)

// A subject is a valid proof, with what the tests that all proofs share must know of it.
type subject[T any] struct {
	proof     T
	size      int
	verify    func(Context, T) error
	challenge func(Context, T) []byte
	// fields are by path. A proof in rounds lists those of its first round.
	fields map[string]field
}

// A field is one byte string of a proof.
type field struct {
	name    string
	refused map[string]refused
	// equation is the first to fail if a response changes. A first move has none.
	equation string
	bits     int // of an integer
}

type refused struct {
	data  []byte
	cause error
}

func (f field) in(equation string) field {
	f.equation = equation
	return f
}

func unit(name string, ring paillier.Ring, owner *paillier.Modulus) field {
	p, _ := owner.Primes()
	n, valid := owner.Nat(), ring.Encode(one)
	f := field{name: name, refused: map[string]refused{}}
	for what, data := range map[string][]byte{
		"zero": make([]byte, len(valid)), "N": ring.Encode(n), "N²": n.Mul(n).Bytes(768), "a multiple of p": ring.Encode(p.Lsh(9)),
		"unreduced": ring.Encode(ring.Nat().Add(one)), "-1 in two's complement": bytes.Repeat([]byte{0xff}, len(valid)),
		"empty": nil, "short": valid[1:], "long": append([]byte{0}, valid...),
	} {
		f.refused[what] = refused{data, paillier.ErrUnit}
	}
	return f
}

func residue(name string, n *paillier.Modulus) field  { return unit(name, n.Ring, n) }
func ciphertext(name string, key *paillier.Key) field { return unit(name, key.N2, key.N) }

func integer(name string, bits int) field {
	return field{name: name, bits: bits, refused: map[string]refused{
		"one above the bound": {one.Lsh(bits).Bytes(bits/8 + 1), ErrRange},
		"a megabyte":          {make([]byte, 1<<20), ErrRange},
		"short":               {make([]byte, bits/8-1), ErrRange},
		"empty":               {nil, ErrRange},
	}}
}

func point(name string) field {
	return field{name: name, refused: map[string]refused{
		"the identity": {make([]byte, 33), curve.ErrIdentity},
		"x above p":    {append([]byte{2}, bytes.Repeat([]byte{0xff}, 32)...), curve.ErrPoint},
		"empty":        {nil, curve.ErrLength},
	}}
}

func scalar(name string, order bignum.Nat) field {
	return field{name: name, refused: map[string]refused{"q": {order.Bytes(32), curve.ErrScalarRange}, "empty": {nil, curve.ErrLength}}}
}

// withCommitted adds the fields that tie a response to a Pedersen commitment, which is Bob's.
func withCommitted(fields map[string]field, name, commitment, first, blind string) map[string]field {
	fields[commitment] = residue("the commitment to "+name, bob.pedersen.N)
	fields[first] = residue("the commitment to the mask of "+name, bob.pedersen.N)
	fields[blind] = integer("the blinding of "+name, 3840).in("the commitment to " + name)
	return fields
}

// leaves finds a proof's byte strings. Of a list of rounds it takes the one given.
func leaves[T any](proof *T, round int) map[string]*[]byte {
	found := map[string]*[]byte{}
	var walk func(path string, v reflect.Value)
	walk = func(path string, v reflect.Value) {
		if leaf, ok := v.Addr().Interface().(*[]byte); ok {
			found[path[1:]] = leaf
			return
		}
		switch v.Kind() {
		case reflect.Slice:
			walk(path, v.Index(round))
		case reflect.Array:
			for i := range v.Len() {
				walk(fmt.Sprint(path, ".", i), v.Index(i))
			}
		case reflect.Struct:
			for f, value := range v.Fields() {
				if f.IsExported() {
					walk(path+"."+f.Name, value)
				}
			}
		}
	}
	walk("", reflect.ValueOf(proof).Elem())
	return found
}

func flip(data *[]byte) { (*data)[len(*data)-1] ^= 1 }

func (s subject[T]) edited(path string, round int, change func(*[]byte)) T {
	proof := clone(s.proof)
	change(leaves(&proof, round)[path])
	return proof
}

func (s subject[T]) test(t *testing.T) {
	for path := range leaves(&s.proof, 0) {
		f, listed := s.fields[path]
		if !listed {
			t.Fatalf("%s has no test", path)
		}
		for what, r := range f.refused {
			wantRefusal(t, path+" is "+what, s.verify(here, s.edited(path, 0, func(b *[]byte) { *b = r.data })), f.name, r.cause)
		}
		if f.bits > 0 {
			largest := s.edited(path, 0, func(b *[]byte) { *b = bytes.Repeat([]byte{0xff}, f.bits/8) })
			wantRefusal(t, path+" is at its bound", s.verify(here, largest), f.equation, ErrEquation)
		}
		if f.equation != "" {
			wantRefusal(t, path+" is altered", s.verify(here, s.edited(path, 0, flip)), f.equation, ErrEquation)
			wantRefusal(t, path+" is altered in the last round", s.verify(backwards(), s.edited(path, Rounds-1, flip)), f.equation, ErrEquation)
			continue
		}
		for _, round := range []int{0, Rounds - 1} {
			if bytes.Equal(s.challenge(here, s.proof), s.challenge(here, s.edited(path, round, flip))) {
				t.Errorf("the challenge leaves out %s", path)
			}
		}
	}
	wantRefusal(t, "another session", s.verify(Context{Session: [32]byte{2}, Prover: 1}, s.proof), "", ErrEquation)
	wantRefusal(t, "another prover", s.verify(Context{Session: here.Session, Prover: 2}, s.proof), "", ErrEquation)
	s.testShape(t, s.proof, 1)
}

// testShape demands the size bound, and masks that fill their responses and differ from round to round.
func (s subject[T]) testShape(t *testing.T, proof T, rounds int) {
	t.Helper()
	if size := len(wire.Marshal(proof)); size > s.size || size < s.size*8/10 {
		t.Errorf("the proof has %d bytes, and its bound is %d", size, s.size)
	}
	if rounds > 1 {
		// A response to the challenge 0 is its mask, so this sees each mask on its own.
		wantAccepted(t, "the rounds", adversary.Fresh{}.Add("proof", proof))
	}
	for round := range rounds {
		for path, leaf := range leaves(&proof, round) {
			if bits := new(big.Int).SetBytes(*leaf).BitLen(); bits < s.fields[path].bits-24 {
				t.Errorf("%s has %d bits, not about %d", path, bits, s.fields[path].bits)
			}
		}
	}
}

// testStatement gives each part of a statement in turn the value that it has in another.
func testStatement[T any](t *testing.T, statement, other T, challenge func(T) []byte) {
	t.Helper()
	original := challenge(statement)
	var walk func(path string, to, from reflect.Value)
	walk = func(path string, to, from reflect.Value) {
		if path != "" && !strings.HasPrefix(to.Type().Name(), "ElGamal") {
			saved := reflect.ValueOf(to.Interface())
			if to.Set(from); bytes.Equal(original, challenge(statement)) {
				t.Errorf("the challenge leaves out %s", path)
			}
			to.Set(saved)
			return
		}
		for i := range to.NumField() {
			walk(path+"."+to.Type().Field(i).Name, to.Field(i), from.Field(i))
		}
	}
	walk("", reflect.ValueOf(&statement).Elem(), reflect.ValueOf(other))
}

// testCiphertexts sets each of a statement's ciphertexts in turn to what is not a unit.
func testCiphertexts(t *testing.T, key *paillier.Key, verify func() error, ciphertexts ...*bignum.Nat) {
	t.Helper()
	for i, c := range ciphertexts {
		saved := *c
		for _, what := range []string{"zero", "N", "N²", "a multiple of p", "unreduced"} {
			*c = bignum.FromBytes(ciphertext("", key).refused[what].data)
			wantRefusal(t, fmt.Sprint("ciphertext ", i, " is ", what), verify(), "the statement", paillier.ErrUnit)
		}
		*c = saved
	}
}

// testCounts takes a verifier of so many rounds.
func testCounts(t *testing.T, verify func(rounds int) error) {
	t.Helper()
	for _, rounds := range []int{0, 1, 80, 127, 129} {
		wantRefusal(t, fmt.Sprint(rounds, " rounds"), verify(rounds), "", ErrRounds)
	}
}

func resized[T ~[]E, E any](rounds T, count int) T { return slices.Concat(rounds, rounds)[:count] }

func joined(challenges [Rounds]bignum.Nat) (all []byte) {
	for _, e := range challenges {
		all = append(all, e.Bytes(e.Bits()/8)...)
	}
	return all
}

// fuzz demands that nothing but the valid proof passes. The seeds are wrong in
// their first round, since a long proof takes seconds to pass.
func (s subject[T]) fuzz(f *testing.F) {
	for path := range s.fields {
		f.Add(wire.Marshal(s.edited(path, 0, func(b *[]byte) { clear(*b) })))
	}
	f.Add(wire.Marshal(*new(T)))
	valid := wire.Marshal(s.proof)
	f.Fuzz(func(t *testing.T, data []byte) {
		var proof T
		if wire.Unmarshal(data, &proof) != nil {
			return
		}
		if err := s.verify(here, proof); (err == nil) != bytes.Equal(data, valid) || errors.Is(err, ErrInterrupted) {
			t.Errorf("the verdict is %v", err)
		}
	})
}
