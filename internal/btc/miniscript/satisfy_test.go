package miniscript

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/address/v2"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"
	"github.com/btcsuite/btcd/txscript/v2"
	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/base/sweep"
)

var preimage = bytes.Repeat([]byte{7}, preimageSize)

// grammar leans towards sane scripts. E can also fail, L is a lock and H a hash. The first three of each end soon.
var grammar = map[string][]string{
	"$B": {
		"$E", "$L", "$H", "and_v($V,$B)", "and_b($B,a:$B)", "or_d($E,$B)", "or_i($B,$B)", "andor($E,$B,$B)",
		"t:$V", "c:$K", "n:$B", "dv:$L", "u:$B", "$E",
	},
	"$E": {
		"pk(A)", "pkh(A)", "MULTI(2,A,A,A)", "MULTI(1,A,A)", "thresh(2,$E,a:$E,s:pk(A))", "thresh(3,$E,a:$E,a:$E,sln:$L)", "thresh(1,$E,a:$E)",
		"or_b($E,a:$E)", "or_d($E,$E)", "and_b($E,a:$E)", "ln:$L", "j:and_v(v:pk(A),n:$B)", "and_n($E,n:$B)",
	},
	"$V": {"v:pk(A)", "v:$L", "v:$H", "v:$B", "v:$E", "or_c($E,$V)", "and_v($V,$V)", "or_i($V,$V)"},
	"$K": {"pk_k(A)", "pk_h(A)", "pk_k(A)", "and_v($V,$K)", "or_i($K,$K)", "andor($E,$K,$K)"},
	"$L": {"older(5)", "after(100)", "older(200)", "after(40000)"},
	"$H": {hashOf(sha256Of), hashOf(hash256Of), hashOf(ripemd160Of), hashOf(hash160Of)},
}

func hashOf(f fragment) string { return fmt.Sprintf("%s(%x)", names[f], hashes[f].sum(preimage)) }

var symbols = regexp.MustCompile(`\$[A-Z]`)

func expand(r *rand.Rand, symbol string, depth int) string {
	options := grammar[symbol]
	if depth <= 0 {
		options = options[:3]
	}
	return symbols.ReplaceAllStringFunc(options[r.IntN(len(options))], func(inner string) string { return expand(r, inner, depth-1) })
}

var joinedWrappers = regexp.MustCompile(`:([a-z]+:)`)

func randomText(r *rand.Rand, c Context) string {
	text := strings.ReplaceAll(expand(r, "$B", 3), "MULTI", names[multi+fragment(c)])
	for joinedWrappers.MatchString(text) {
		text = joinedWrappers.ReplaceAllString(text, "$1")
	}
	return text
}

// A spend is a transaction for one script, which btcd signs and runs.
type spend struct {
	context        Context
	script, output []byte
	tail           [][]byte
	tx             *wire.MsgTx
	coin           txscript.PrevOutputFetcher
	hashes         *txscript.TxSigHashes
}

func newSpend(script []byte, c Context, locks Locks) *spend {
	hash := sha256.Sum256(script)
	s := &spend{context: c, script: script, output: append([]byte{0, 32}, hash[:]...), tail: [][]byte{script}}
	if c == Tapscript {
		tree, internal := txscript.AssembleTaprootScriptTree(txscript.NewBaseTapLeaf(script)), must(schnorr.ParsePubKey(keyAt(0, c)))
		root, block := tree.RootNode.TapHash(), tree.LeafMerkleProofs[0].ToControlBlock(internal)
		s.output, s.tail = must(txscript.PayToTaprootScript(txscript.ComputeTaprootOutputKey(internal, root[:]))), append(s.tail, must(block.ToBytes()))
	}
	s.tx = &wire.MsgTx{Version: 2, LockTime: locks.After, TxIn: []*wire.TxIn{{Sequence: locks.Older}}, TxOut: []*wire.TxOut{{}}}
	s.coin = txscript.NewCannedPrevOutputFetcher(s.output, 1)
	s.hashes = txscript.NewTxSigHashes(s.tx, s.coin)
	return s
}

func (s *spend) sign(place int) []byte {
	if s.context == WSH {
		return must(txscript.RawTxInWitnessSignature(s.tx, s.hashes, 0, 1, s.script, txscript.SigHashAll, secrets[place]))
	}
	return must(txscript.RawTxInTapscriptSignature(s.tx, s.hashes, 0, 1, s.output, txscript.NewBaseTapLeaf(s.script), txscript.SigHashDefault, secrets[place]))
}

func (s *spend) run(items [][]byte) error {
	s.tx.TxIn[0].Witness = slices.Concat(items, s.tail)
	engine, err := txscript.NewEngine(s.output, s.tx, 0, txscript.StandardVerifyFlags, nil, s.hashes, 1, s.coin)
	if err != nil {
		return err
	}
	return engine.Execute()
}

var errEarly = errors.New("too early")

func upTo(met Locks) LockCheck {
	return func(l Locks) error {
		if l.Older > met.Older || l.After > met.After {
			return errEarly
		}
		return nil
	}
}

// assets has the signatures of the places that signs marks.
func (s *spend) assets(signs []bool, locks Locks, knows bool) Assets {
	places := map[string]int{}
	for place := range signs {
		key := keyAt(place, s.context)
		places[string(key)], places[string(address.Hash160(key))] = place, place
	}
	return Assets{
		Locks: upTo(locks),
		Key:   func(hash []byte) []byte { return keyAt(places[string(hash)], s.context) },
		Signature: func(key []byte) []byte {
			if place := places[string(key)]; signs[place] {
				return s.sign(place)
			}
			return nil
		},
		Preimage: func(string, []byte) []byte {
			if knows {
				return preimage
			}
			return make([]byte, preimageSize)
		},
	}
}

// holds reads a script as a formula, without any witness.
func holds(n *node, signs []bool, locks Locks, knows bool) bool {
	met := func(sub *node) bool { return holds(sub, signs, locks, knows) }
	switch {
	case n.keyCount() > 0:
		return len(slices.DeleteFunc(slices.Clone(signs[n.firstKey:n.endKey]), func(b bool) bool { return !b })) >= max(1, int(n.number))
	case n.digest != nil:
		return knows
	case n.fragment == andOr:
		return met(n.subs[0]) && met(n.subs[1]) || met(n.subs[2])
	}
	unmet := len(slices.DeleteFunc(slices.Clone(n.subs), met))
	return n.fragment != never && upTo(locks)(n.lock()) == nil && len(n.subs)-unmet >= n.needed()
}

func sizeOf(items [][]byte) int { return wire.TxWitness(items).SerializeSize() }

func TestRandomScriptsAreSatisfied(t *testing.T) {
	r, used, spent, refused := rand.New(rand.NewPCG(379, 1)), map[fragment]bool{}, 0, 0
	for scripts := 0; scripts < sweep.Size(200, 5000); {
		c := Context(scripts % 2)
		text := randomText(r, c)
		parsed, err := parseAll(text, c)
		if err != nil || len(parsed.root.subs) == 0 {
			continue
		}
		scripts++
		parsed.root.count(func(n *node) bool { used[n.fragment] = true; return false })
		decoded, err := Decode(encode(parsed), c)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		for _, way := range must(decoded.Ways()) {
			for _, chance := range []float64{1, 0.6} {
				signs, knows := make([]bool, len(parsed.keys)), r.Float64() < chance
				for place := range signs {
					signs[place] = r.Float64() < chance
				}
				s := newSpend(encode(parsed), c, way.Locks)
				witness := decoded.Satisfy(s.assets(signs, way.Locks, knows))
				if want := holds(parsed.root, signs, way.Locks, knows); want != (witness != nil) || chance == 1 && !want {
					t.Fatalf("%s under %v, with %v and %t: got %x", text, way.Locks, signs, knows, witness)
				}
				if witness == nil {
					refused++
					continue
				}
				if spent++; s.run(witness) != nil {
					t.Fatalf("%s under %v: %v for %x", text, way.Locks, s.run(witness), witness)
				}
				wantUnchangeable(t, text, s, witness)
				wantPlanned(t, text, decoded, way.Locks, witness)
			}
		}
	}
	if len(used) != len(names) || spent < 200 || refused < 50 {
		t.Errorf("only %d fragments, %d spends and %d refusals were tried", len(used), spent, refused)
	}
	t.Log(spent, "spends and", refused, "refusals")
}

// wantUnchangeable tries what a stranger can: to empty, fill or remove any one item.
func wantUnchangeable(t *testing.T, text string, s *spend, witness [][]byte) {
	for i, item := range witness {
		other := []byte{}
		if len(item) == 0 {
			other = []byte{1}
		}
		if s.run(slices.Concat(witness[:i], [][]byte{other}, witness[i+1:])) == nil || s.run(slices.Concat(witness[:i], witness[i+1:])) == nil {
			t.Fatalf("%s: item %d of %x can be changed", text, i, witness)
		}
	}
}

func wantPlanned(t *testing.T, text string, decoded *Script, met Locks, witness [][]byte) {
	longest := 0
	for _, way := range must(decoded.Ways()) {
		if upTo(met)(way.Locks) == nil {
			longest = max(longest, sizeOf(way.Witness))
		}
	}
	if sizeOf(witness) > longest {
		t.Fatalf("%s under %v: %d bytes, and %d were planned", text, met, sizeOf(witness), longest)
	}
}

func decodedFrom(text string) *Script { return must(Decode(encode(must(parseAll(text, WSH))), WSH)) }

func TestABranchWithoutASignatureIsTakenEvenIfLonger(t *testing.T) {
	// With the second signature, a stranger who knows the preimage could replace it.
	text := "and_v(v:pk(A),or_d(pk(B),and_v(v:" + hashOf(sha256Of) + ",and_v(v:" + hashOf(hash160Of) + "," + hashOf(hash256Of) + "))))"
	s := newSpend(encode(must(parseAll(text, WSH))), WSH, Locks{})
	for knows, items := range map[bool]int{true: 5, false: 2} {
		if witness := decodedFrom(text).Satisfy(s.assets([]bool{true, true}, Locks{}, knows)); len(witness) != items || s.run(witness) != nil {
			t.Errorf("knowing the preimage is %t: %x", knows, witness)
		}
	}
}

func TestWaysAndObstacles(t *testing.T) {
	for _, c := range []struct {
		text, ways string
		// blocked has the letters of the keys that cannot help while no lock is met.
		blocked, least string
	}{
		{"multi(2,A,B,C)", "{0 0}:148 ", "", "2 {0 0}"},
		{"or_d(pk(A),and_v(v:pkh(B),older(9)))", "{0 0}:74 {9 0}:109 ", "B", "1 {0 0}"},
		{"and_v(v:pk(A),and_v(v:older(9),after(7)))", "{9 7}:74 ", "A", "1 {9 7}"},
		{"andor(pk(A),after(7),and_v(v:pk(B),pk(C)))", "{0 0}:148 {0 7}:74 ", "A", "1 {0 0}"},
		{"thresh(3,pk(A),s:pk(B),s:pk(C),sln:older(9),sln:older(20))", "{0 0}:224 {9 0}:151 {20 0}:151 ", "", "1 {0 0}"},
		{"or_d(pk(A),and_v(v:pk(B),0))", "{0 0}:74 ", "B", "1 {0 0}"},
	} {
		s, ways, blocked := decodedFrom(c.text), "", ""
		for _, way := range must(s.Ways()) {
			ways += fmt.Sprintf("%v:%d ", way.Locks, sizeOf(way.Witness))
		}
		for place, obstacle := range s.Obstacles(upTo(Locks{})) {
			for letter := range 3 {
				if key := keyAt(letter, WSH); obstacle != nil && (bytes.Equal(s.keys[place], key) || bytes.Equal(s.keys[place], address.Hash160(key))) {
					blocked += string(rune('A' + letter))
				}
			}
		}
		if least := fmt.Sprint(s.Least()); ways != c.ways || blocked != c.blocked || least != c.least {
			t.Errorf("%s: the ways %s, blocked %q, the least %s", c.text, ways, blocked, least)
		}
	}
}
