package safeprime

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/fixedprimes"
)

func TestAPrimeIsReadOnce(t *testing.T) {
	p, err := Parse(fixedprimes.Bytes(0))
	if err != nil {
		t.Fatal(err)
	}
	duplicate := *p
	if got := fmt.Sprintf("%v %#v %x", p, duplicate, p); got != strings.TrimSpace(strings.Repeat("[secret prime] ", 3)) {
		t.Error(got)
	}
	if data, err := p.MarshalSecret(); err != nil || !bytes.Equal(data, fixedprimes.Bytes(0)) {
		t.Errorf("got %x, %v", data, err)
	}
	for i, spent := range []*Prime{p, &duplicate, {}, nil} {
		if _, err := spent.MarshalSecret(); !errors.Is(err, ErrSpent) {
			t.Errorf("case %d: %v", i, err)
		}
	}
}

// primeAfter returns the first prime above start that is congruent to it modulo 12.
func primeAfter(start *big.Int) *big.Int {
	n := new(big.Int).Add(start, big.NewInt(12))
	for !n.ProbablyPrime(0) {
		n.Add(n, big.NewInt(12))
	}
	return n
}

func TestRefusals(t *testing.T) {
	sweep.Slow(t)
	good := fixedprimes.Bytes(0)
	p := new(big.Int).SetBytes(good)
	twicePrime := new(big.Int).Lsh(primeAfter(new(big.Int).Rsh(p, 1)), 1)
	for name, c := range map[string]struct {
		data []byte
		want error
	}{
		"empty":            {nil, errSize},
		"short":            {good[:size-1], errSize},
		"padded":           {append([]byte{0}, good...), errSize},
		"long":             {append(bytes.Clone(good), 3), errSize},
		"top bit clear":    {append([]byte{0x7f}, good[1:]...), errSize},
		"second bit clear": {append([]byte{0xbf}, good[1:]...), errSize},
		"even":             {append(bytes.Clone(good[:size-1]), good[size-1]-1), ErrNotSafe},
		"only p is prime":  {primeAfter(p).Bytes(), ErrNotSafe},
		"only its half is": {twicePrime.SetBit(twicePrime, 0, 1).Bytes(), ErrNotSafe},
	} {
		if _, err := Parse(c.data); !errors.Is(err, c.want) {
			t.Errorf("Parse, %s: %v", name, err)
		}
		if _, err := Restore(custody.Grant(), c.data); (err != nil) != errors.Is(c.want, errSize) {
			t.Errorf("Restore, %s: %v", name, err)
		}
	}
}

// everyTenth stands in for the real candidates, so that a search takes no time.
func everyTenth() func() (bignum.Nat, bool) {
	var tries atomic.Uint64
	return func() (bignum.Nat, bool) {
		n := tries.Add(1)
		return bignum.FromUint64(n), n%10 == 0
	}
}

func TestSearchStopsAtItsCount(t *testing.T) {
	for _, count := range []int{0, 1, 5} {
		var last Progress
		primes, err := search(t.Context(), count, func(p Progress) { last = p }, everyTenth())
		distinct := map[string]bool{}
		for _, p := range primes {
			data, _ := p.MarshalSecret()
			distinct[string(data)] = true
		}
		if err != nil || len(primes) != count || len(distinct) != count || last.Found != count || last.Wanted != count || last.Tested < count {
			t.Errorf("wanted %d: got %d, %+v, %v", count, len(distinct), last, err)
		}
	}
	if _, err := Search(t.Context(), -1, nil); err == nil {
		t.Error("a negative count was accepted")
	}
}

func TestCancellingKeepsWhatWasFound(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	primes, err := search(ctx, 1000, func(p Progress) {
		if p.Found == 2 {
			cancel()
		}
	}, everyTenth())
	if !errors.Is(err, context.Canceled) || len(primes) < 2 || len(primes) == 1000 {
		t.Errorf("got %d primes, %v", len(primes), err)
	}
}

func TestARealSearchReportsAndCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err := Search(ctx, 1000, func(p Progress) {
		if p.Tested > p.Found {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(fixedprimes.Bytes(2))
	f.Add(bytes.Repeat([]byte{0xff}, size))
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := Parse(data); err == nil {
			again, _ := p.MarshalSecret()
			if !bytes.Equal(again, data) || !new(big.Int).SetBytes(data).ProbablyPrime(0) {
				t.Errorf("accepted %x", data)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		if _, err := Parse(fixedprimes.Bytes(0)); err != nil {
			b.Fatal(err)
		}
	}
}
