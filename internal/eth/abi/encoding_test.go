package abi

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// words takes hex numbers, which are padded on the left, or on the right after a "<".
func words(text string) (data []byte) {
	for word := range strings.FieldsSeq(text) {
		if digits, isLeft := strings.CutPrefix(word, "<"); isLeft {
			word = digits + strings.Repeat("0", 64-len(digits))
		}
		raw, err := hex.DecodeString(fmt.Sprintf("%064s", word))
		if err != nil {
			panic(err)
		}
		data = append(data, raw...)
	}
	return data
}

func tupleOf(t testing.TB, members string) *Type { return mustFunction(t, "f("+members+")").Inputs }

func ones(size int) string { return strings.Repeat("ff", size) }

var samples = []struct{ types, data, shown string }{
	{"", "", "()"},
	{"bool,address,bytes2", "1 " + strings.Repeat("11", 20) + " <abcd", "(true, 0x" + strings.Repeat("11", 20) + ", 0xabcd)"},
	{"int32,int32,int32,uint32", "7fffffff " + ones(28) + "80000000 " + ones(32) + " ffffffff", "(2147483647, -2147483648, -1, 4294967295)"},
	{"string,bytes,uint8", "60 a0 7 3 <610a22 0", `("a\n\"", 0x, 7)`},
	{"uint8[2][],(bool,uint8)", "60 0 9 2 1 2 3 4", "([[1, 2], [3, 4]], (false, 9))"},
	{"bytes[2],(uint8,bool[])[]", "40 e0 40 80 1 <01 0 1 20 5 40 1 1", "([0x01, 0x], [(5, [true])])"},
}

func TestValuesEncodeToTheirOwnBytes(t *testing.T) {
	for _, c := range samples {
		tuple, data := tupleOf(t, c.types), words(c.data)
		v, err := Decode(tuple, data)
		if err != nil || v.String() != c.shown || !bytes.Equal(Encode(v), data) {
			t.Fatalf("%s: %v, %v", c.types, v, err)
		}
		for size := range data {
			if _, err := Decode(tuple, data[:size]); err == nil {
				t.Fatalf("%s: the first %d bytes were taken", c.types, size)
			}
		}
		longer := append(slices.Clone(data), 0)
		if _, err := Decode(tuple, longer); err == nil {
			t.Errorf("%s: a further byte was taken", c.types)
		}
		if v, rest, err := DecodePrefix(tuple, longer); err != nil || v.String() != c.shown || len(rest) != 1 {
			t.Errorf("%s as a prefix: %v, %x, %v", c.types, v, rest, err)
		}
	}
}

func TestNoBitIsIgnored(t *testing.T) {
	for _, c := range samples {
		for bit := range 8 * len(words(c.data)) {
			data := words(c.data)
			data[bit/8] ^= 1 << (bit % 8)
			if v, err := Decode(tupleOf(t, c.types), data); err == nil && (v.String() == c.shown || !bytes.Equal(Encode(v), data)) {
				t.Fatalf("%s with bit %d changed is %v", c.types, bit, v)
			}
		}
	}
}

func TestOnlyTheCanonicalEncodingIsTaken(t *testing.T) {
	cases := [][3]string{
		{"bool", "2", "beyond its size"},
		{"address", ones(21), "beyond its size"},
		{"bytes31", ones(32), "beyond its size"},
		{"uint32", "100000000", "beyond its size"},
		{"int32", "80000000", "beyond its size"},
		{"int32", ones(28) + "7fffffff", "beyond its size"},
		{"bytes", "20 1 <0101", "not padded"},
		{"bytes", "40 0 0", "an offset"},
		{"bytes", "0", "an offset"},
		{"bytes,bytes", "40 40 0", "an offset"},
		{"bytes,bytes", "60 40 0 0", "an offset"},
	}
	// Each of these is small or negative if it is cut to an int of 32 or 64 bits.
	for _, huge := range []string{"3fffffff", "40000000", "7fffffff", "80000000", "ffffffff", "100000000", "100000020", ones(8), "10000000000000000", ones(32)} {
		cases = append(cases, [][3]string{
			{"bytes", "20 " + huge + " 0", "cut short"}, {"bool[]", "20 " + huge + " 0", "cut short"},
			{"bool[99999][99999][]", "20 " + huge + " 0", "cut short"}, {"bytes", huge + " 0", "an offset"},
		}...)
	}
	for _, c := range cases {
		_, err := Decode(tupleOf(t, c[0]), words(c[1]))
		wantError(t, c[0]+" "+c[1], err, c[2])
	}
}

func TestHugeFixedTypesAreOnlyCutShort(t *testing.T) {
	data := make([]byte, 1<<20)
	for _, huge := range []*Type{
		tupleOf(t, "bool"+strings.Repeat("[99999]", MaxDepth-1)),
		tupleOf(t, "bool[65536][2048]"), // 2^32 bytes
		tupleOf(t, "bool,bool[65536][65536][65536][2048],bool[65536][512],bool[65536][512]"),
		mustStruct(t, chainOfStructs(maxStructs, "S%d a,S%[1]d b")),
	} {
		_, err := Decode(huge, data)
		wantError(t, huge.String(), err, "cut short")
	}
	if _, err := Decode(tupleOf(t, "bool[99999][99999][]"), words("20 0")); err != nil {
		t.Error("an empty array of them:", err)
	}
}

func TestLimitOfValues(t *testing.T) {
	array := func(count int) []byte {
		return append(words(fmt.Sprintf("20 %x", count)), make([]byte, count*WordSize)...)
	}
	if _, err := Decode(tupleOf(t, "bool[]"), array(MaxValues-1)); err != nil {
		t.Error(err)
	}
	// Tuples take no bytes of their own, and count all the same.
	for types, count := range map[string]int{"bool[]": MaxValues, "(((bool)))[]": MaxValues / 4} {
		if _, err := Decode(tupleOf(t, types), array(count)); !errors.Is(err, ErrLimit) {
			t.Errorf("%s: %v", types, err)
		}
	}
	_, err := Decode(mustStruct(t, "A(E[99999][99999] e)E()"), array(1000))
	wantError(t, "structs without members", err, "cut short")
}

func TestRecursiveTypes(t *testing.T) {
	node := mustStruct(t, "Node(Node[] children)")
	// Each node is two levels: itself and its array.
	tower := func(nodes int) []byte { return words(strings.Repeat("20 1 20 ", nodes-1) + "20 0") }
	if v, err := Decode(node, tower(MaxDepth/2)); err != nil || !bytes.Equal(Encode(v), tower(MaxDepth/2)) {
		t.Error(err)
	}
	for _, nodes := range []int{MaxDepth/2 + 1, 10_000} {
		if _, err := Decode(node, tower(nodes)); !errors.Is(err, ErrLimit) {
			t.Errorf("%d nodes: %v", nodes, err)
		}
	}
	for _, endless := range []string{"A(A a)", "A(A[1] a)", "A(B b)B(A a)"} {
		if _, err := Decode(mustStruct(t, endless), words(strings.Repeat("20 ", 100))); !errors.Is(err, ErrLimit) {
			t.Errorf("%s: %v", endless, err)
		}
	}
	// B is dynamic only through the struct that holds it.
	mutual := words("20 1 20 20 20 0")
	if v, err := Decode(mustStruct(t, "A(B[] b)B(A a)"), mutual); err != nil || v.String() != "([(([]))])" || !bytes.Equal(Encode(v), mutual) {
		t.Error(v, err)
	}
}

func TestACallsFields(t *testing.T) {
	f := mustFunction(t, "f(int8 n, (bool b) inner, bytes tail)")
	data := slices.Concat(f.Selector[:], words(ones(32)+" 1 60 1 <01"))
	v, err := f.Decode(data)
	if err != nil || v.Field("n").Int().Int64() != -1 || !v.Field("inner").Field("b").Bool() {
		t.Fatal(v, err)
	}
	if missing := v.Field("n").Field("x").Field("y"); missing.String() != "missing" || missing.Int().Sign() != 0 || !missing.Address().IsZero() {
		t.Error(missing)
	}
	if tail := v.Field("tail").Bytes; len(tail) != 1 || cap(tail) != 1 {
		t.Error("appending to a value would change the call")
	}
	for _, other := range [][]byte{nil, data[:3], data[1:]} {
		_, err := f.Decode(other)
		wantError(t, string(other), err, "lacks the selector of f(int8,(bool),bytes)")
	}
}

// randomValue has only numbers that fit every type. It gives up beyond its budget of values.
func randomValue(r *rand.Rand, t *Type, depth int, budget *int) (v Value, ok bool) {
	if *budget--; *budget < 0 || depth > MaxDepth {
		return v, false
	}
	count := len(t.Fields)
	switch v.Type = t; t.Kind {
	case Array:
		if count = t.Size; count == 0 {
			count = r.IntN(3)
		}
	case Bytes, String:
		v.Bytes = bytes.Repeat([]byte{'a'}, r.IntN(70))
	case FixedBytes:
		v.Word[t.Size-1] = byte(r.Uint32())
	case Address, Bool, Uint, Int:
		v.Word[WordSize-1] = byte(r.IntN(2))
	}
	for i := range count {
		item, ok := randomValue(r, t.item(i), depth+1, budget)
		if !ok {
			return v, false
		}
		v.Items = append(v.Items, item)
	}
	return v, true
}

func FuzzEncoding(f *testing.F) {
	for _, c := range samples {
		f.Add("f("+c.types+")", words(c.data), uint64(0))
	}
	f.Add("A(B[] b,E[2] e,string s)B(A a,bytes3[2] c)E()", words("20 0"), uint64(1))
	f.Fuzz(func(t *testing.T, text string, data []byte, seed uint64) {
		parsed, err := ParseStruct(text)
		if function, functionErr := ParseFunction(text); err != nil && functionErr != nil {
			return
		} else if err != nil {
			parsed = function.Inputs
		}
		if v, rest, err := DecodePrefix(parsed, data); err == nil && !bytes.Equal(append(Encode(v), rest...), data) {
			t.Fatalf("%v encodes to %x", v, Encode(v))
		}
		if v, ok := randomValue(rand.New(rand.NewPCG(seed, 0)), parsed, 0, new(500)); ok {
			if again, err := Decode(parsed, Encode(v)); err != nil || again.String() != v.String() {
				t.Fatalf("%v decodes to %v: %v", v, again, err)
			}
		}
	})
}
