package miniscript

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

func nest(open, middle, end string, depth int) string {
	return strings.Repeat(open, depth) + middle + strings.Repeat(end, depth)
}

func keys(count int) string { return strings.Repeat(",A", count) }

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "must start here",
		"pk(A":                               `the text ends where ")" should close pk()`,
		"and_v(v:pk(A))":                     "part the arguments of and_v()",
		"wpkh(A)":                            "wpkh() is no fragment",
		"x:pk(A)":                            "none of the wrappers",
		"sha256(00)":                         "64 hex digits",
		"multi_a(1,A)":                       "are for tr()",
		"multi(3,A,B)":                       "the threshold 3 and 2 keys",
		"thresh(0,pk(A))":                    "the threshold 0",
		"and_v(v:sortedmulti(1,A),older(1))": "must be the whole script",
		"and_v(pk(A),pk(B))":                 "argument 1 of and_v() must have BIP-379's type V, and has Bondu; v: before it",
		"or_d(older(1),pk(B))":               "type Bdu, and has Bz",
		"or_i(pk(A),v:pk(B))":                "have B and V",
		"or_i(a:pk(A),a:pk(B))":              "the type W",
		"thresh(2,pk(A),sdv:older(1))":       "type Wdu",
		"v:pk(A)":                            "type B, and this has V",
		"or_d(pk(A),older(1))":               "anyone could spend",
		"and_v(v:pk(A),0)":                   "can never be satisfied",

		"and_v(v:pk(A),or_i(older(1),after(1)))":            "or_i() has a choice between branches that need no signature",
		"or_d(j:pk(A),pk(B))":                               "argument 1 of or_d() can fail in more than one way",
		"and_v(v:after(1),and_v(v:pk(A),after(500000000)))": "no transaction meets both",
		"thresh(3,pk(A),sln:older(1),sln:older(4194305))":   "no transaction meets both",
	} {
		if _, err := parseAll(text, WSH); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
}

func TestErrorsPointAtTheirFragment(t *testing.T) {
	for text, want := range map[string]string{
		"and_v(v:pk(A),or_i(older(1),after(1)))": "or_i", "and_v(v:pk(A),nc:pk(B))": "c:", "and_v(v:pk(A),older(65536))": "65536",
	} {
		if _, at, err := Parse(text, 0, WSH, plainTerms(text)); err == nil || !strings.HasPrefix(text[at:], want) {
			t.Errorf("%s: %v at %d", text, err, at)
		}
	}
}

func TestLocksOfOtherUnitsMayBeAlternatives(t *testing.T) {
	for _, text := range []string{
		"andor(pk(A),after(1),and_v(v:pk(B),after(500000000)))", "and_v(v:older(1),and_v(v:pk(A),after(500000000)))",
		"thresh(1,and_n(pk(A),n:older(1)),a:and_n(pk(B),n:older(4194305)))",
	} {
		if _, err := parseAll(text, WSH); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

// Each script is at its limit with the number given, where btcd still runs it, and beyond it with one more.
func TestLimits(t *testing.T) {
	for _, c := range []struct {
		want    string
		context Context
		most    int
		text    func(n int) string
	}{
		{"≤ 20", WSH, 20, func(n int) string { return "multi(1" + keys(n) + ")" }},
		{"202 operations", WSH, 180, func(n int) string { return strings.Repeat("n", n) + ":multi(1" + keys(20) + ")" }},
		{"101 items", WSH, 15, func(n int) string {
			return nest("and_v(v:multi(20"+keys(20)+"),", "multi("+strconv.Itoa(n)+keys(n)+")", ")", 4)
		}},
		{"3601 bytes", WSH, 1, func(n int) string {
			return nest("and_v(v:multi(1"+keys(20)+"),", strings.Repeat("n", n+6)+":multi(1"+keys(5)+")", ")", 5)
		}},
		{"≤ 999", Tapscript, 999, func(n int) string { return "multi_a(1" + keys(n) + ")" }},
		{"stack of 1001", Tapscript, 998, func(n int) string { return "and_v(v:pk(A),multi_a(1" + keys(n) + "))" }},
		{"400 deep", Tapscript, 399, func(n int) string { return strings.Repeat("n", n) + ":pk(A)" }},
		{"400 deep", Tapscript, 399, func(n int) string { return nest("or_i(0,", "pk(A)", ")", n) }},
	} {
		if _, err := parseAll(c.text(c.most+1), c.context); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		parsed, err := parseAll(c.text(c.most), c.context)
		if err != nil {
			t.Fatalf("just below %q: %v", c.want, err)
		}
		s, signs := newSpend(encode(parsed), c.context, Locks{}), make([]bool, len(parsed.keys))
		for place := range signs {
			signs[place] = true
		}
		if err := s.run(must(Decode(s.script, c.context)).Satisfy(s.assets(signs, Locks{}, false))); err != nil {
			t.Errorf("just below %q: %v", c.want, err)
		}
	}
	if _, err := Decode(append(bytes.Repeat([]byte{0x63}, 1000), bytes.Repeat([]byte{0x68}, 1000)...), Tapscript); err == nil || !strings.Contains(err.Error(), "400 deep") {
		t.Errorf("got %v", err)
	}
	if _, err := decodedFrom(nest("and_v(v:older(1),", "pk(A)", ")", maxLocks+1)).Ways(); err == nil {
		t.Error("the ways of too many locks are listed")
	}
}

// Memory stands in for time, since a table or a copy for each argument would show in it.
func TestCostGrowsWithTheInput(t *testing.T) {
	for name, text := range map[string]func(n int) string{
		"a wide threshold": func(n int) string {
			return "thresh(" + strconv.Itoa(n/2) + ",pk(A)" + strings.Repeat(",s:pk(A)", n) + ")"
		},
		"a chain":   func(n int) string { return nest("and_v(v:pk(A),", "pk(A)", ")", n) },
		"branches":  func(n int) string { return nest("or_i(pk(A),", "pk(A)", ")", n) },
		"fallbacks": func(n int) string { return nest("or_d(", "pk(A)", ",pk(A))", n) },
	} {
		allocated := func(n int) uint64 {
			var before, after runtime.MemStats
			encode(must(parseAll(text(n), Tapscript))) // makes the keys
			runtime.ReadMemStats(&before)
			s := must(Decode(encode(must(parseAll(text(n), Tapscript))), Tapscript))
			s.Least()
			s.Obstacles(upTo(Locks{}))
			s.Estimate(upTo(Locks{}), nil)
			must(s.Ways())
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		if small, large := allocated(48), allocated(384); large > 12*small {
			t.Errorf("%s: eight times the input takes %d bytes instead of %d", name, large, small)
		}
	}
}

func seed(add func(text string, c Context)) {
	r := rand.New(rand.NewPCG(379, 2))
	for i := range 60 {
		add(randomText(r, Context(i%2)), Context(i%2))
	}
}

func contextOf(isTapscript bool) Context {
	if isTapscript {
		return Tapscript
	}
	return WSH
}

// Whatever a wallet can be made of must be read again from its script, or its coins would be stuck.
func FuzzParse(f *testing.F) {
	seed(func(text string, c Context) { f.Add(text, c == Tapscript) })
	f.Fuzz(func(t *testing.T, text string, isTapscript bool) {
		c := contextOf(isTapscript)
		s, err := parseAll(text, c)
		if err != nil {
			return
		}
		written := s.Text(func(int) string { return "A" })
		if !bytes.Equal(encode(must(parseAll(written, c))), encode(s)) {
			t.Fatalf("%s is written as %s", text, written)
		}
		if decoded, err := Decode(encode(s), c); err != nil || decoded.Estimate(func(Locks) error { return nil }, nil) == nil {
			t.Fatalf("%s cannot be spent: %v", text, err)
		}
	})
}

func FuzzDecode(f *testing.F) {
	seed(func(text string, c Context) {
		if s, err := parseAll(text, c); err == nil {
			f.Add(encode(s), c == Tapscript)
		}
	})
	f.Fuzz(func(t *testing.T, script []byte, isTapscript bool) {
		s, err := Decode(script, contextOf(isTapscript))
		if err != nil {
			return
		}
		// A key is worth signing with only if there is a witness, and the reverse.
		for _, met := range []Locks{{}, {1 << 31, 1 << 31}} {
			helps := false
			for _, obstacle := range s.Obstacles(upTo(met)) {
				helps = helps || obstacle == nil
			}
			if witness := s.Estimate(upTo(met), nil); helps != (witness != nil) {
				t.Fatalf("%x under %v: a key helps is %t, and the witness is %x", script, met, helps, witness)
			}
		}
		ways, _ := s.Ways()
		for _, way := range ways {
			if s.Estimate(upTo(way.Locks), nil) == nil {
				t.Fatalf("%x cannot be spent under %v", script, way.Locks)
			}
		}
	})
}
