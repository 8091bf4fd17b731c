package bip340

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/internal/base/opcount"
	"github.com/tutti/tutti/internal/base/sweep"
)

func validEntries(t testing.TB, count int) []Entry {
	source, entries := seeded(), make([]Entry, count)
	for i := range entries {
		_, entries[i] = newEntry(t, source, i%70)
	}
	return entries
}

// expectAgreement compares both batch forms with single verification, and returns the
// number of invalid entries.
func expectAgreement(t *testing.T, entries []Entry, workers int) int {
	t.Helper()
	var want []int
	parsed := make([]ParsedEntry, len(entries))
	for i, e := range entries {
		if e.verify() != nil {
			want = append(want, i)
		}
		key, _ := ParsePublicKey(e.PublicKey) // a nil key is invalid too
		parsed[i] = ParsedEntry{key, e.Message, e.Signature}
	}
	if got := VerifyBatch(entries, workers); !slices.Equal(got, want) {
		t.Fatalf("VerifyBatch of %d: got %v, want %v", len(entries), got, want)
	}
	if got := VerifyParsedBatch(parsed, workers); !slices.Equal(got, want) {
		t.Fatalf("VerifyParsedBatch of %d: got %v, want %v", len(entries), got, want)
	}
	return len(want)
}

// shiftS returns e with delta added to its s.
func shiftS(e Entry, delta *secp256k1.Scalar) Entry {
	var s secp256k1.Scalar
	shifted := s.SetReducedBytes((*[32]byte)(e.Signature[32:])).Add(&s, delta).Bytes()
	e.Signature = slices.Concat(e.Signature[:32], shifted[:])
	return e
}

// spoil returns a copy of entries in which count, chosen at random, are invalid.
func spoil(entries []Entry, count int) []Entry {
	entries = slices.Clone(entries)
	for _, i := range rand.New(seeded()).Perm(len(entries))[:count] {
		entries[i] = shiftS(entries[i], new(secp256k1.Scalar).SetUint64(1))
	}
	return entries
}

func TestBatchAgreesAtEverySizeAndDensity(t *testing.T) {
	all, stride := validEntries(t, 1100), sweep.Strides(3)
	for _, size := range []int{0, 1, 2, 3, 5, 10, 11, 33, 65, 200, 1100} {
		densities := []int{0, min(size, 1), min(size, 3), size / 20, size / 2, size}
		for i := stride() - 1; i < len(densities); i += stride() {
			bad := densities[i]
			if found := expectAgreement(t, spoil(all[:size], bad), i%4); found != bad {
				t.Fatalf("%d of %d were spoiled, but %d are invalid", bad, size, found)
			}
		}
	}
}

func TestBatchFindsEveryKindOfInvalidEntryAnywhere(t *testing.T) {
	valid := validEntries(t, 12)
	var mixed []Entry
	for i, c := range rejections(t) {
		expectAgreement(t, []Entry{c.entry}, 1)
		for position := range len(valid) + 1 {
			expectAgreement(t, slices.Insert(slices.Clone(valid), position, c.entry), 1)
		}
		mixed = append(append(mixed, c.entry), valid[:i%len(valid)]...)
	}
	expectAgreement(t, mixed, 3)
}

// Under equal weights, each of these batches would sum to zero.
func TestBatchIsNotFooledByErrorsThatCancel(t *testing.T) {
	valid := validEntries(t, 16)
	var plus, minus secp256k1.Scalar
	minus.Neg(plus.SetUint64(5))
	for i := range valid {
		for j := range i {
			entries := slices.Clone(valid)
			entries[i], entries[j] = shiftS(valid[i], &plus), shiftS(valid[j], &minus)
			if got := VerifyBatch(entries, 1); !slices.Equal(got, []int{j, i}) {
				t.Fatalf("got %v, want [%d %d]", got, j, i)
			}
		}
	}
}

func TestBatchOfRepeatedEntries(t *testing.T) {
	entries := slices.Repeat(validEntries(t, 2), 150)
	expectAgreement(t, entries, 1)
	expectAgreement(t, spoil(entries, 2), 1)
}

// A term of a long sum costs about a third of a term of a single verification.
func TestCostOfNamingInvalidEntries(t *testing.T) {
	if !opcount.Enabled {
		t.Skip("needs -tags opcount")
	}
	const size = 1024
	valid := validEntries(t, size)
	for bad, termsPerEntry := range map[int]int{0: 2, 1: 4, 4: 6, 50: 8, size / 2: 4, size: 4} {
		entries := spoil(valid, bad)
		got := opcount.Measure(func() { VerifyBatch(entries, 1) })
		if got.Terms > termsPerEntry*size+size/10 || got.Decompressions != 2*size {
			t.Errorf("%d invalid: %+v", bad, got)
		}
	}
}

func BenchmarkVerifyBatch(b *testing.B) {
	valid := validEntries(b, 1024)
	for _, bad := range []int{0, 1, 4, 50, 1024} {
		entries := spoil(valid, bad)
		b.Run(fmt.Sprint(bad, " invalid of 1024"), func(b *testing.B) {
			for b.Loop() {
				VerifyBatch(entries, 1)
			}
		})
	}
	b.Run("1024 singly", func(b *testing.B) {
		for b.Loop() {
			for _, e := range valid {
				_ = e.verify()
			}
		}
	})
}
