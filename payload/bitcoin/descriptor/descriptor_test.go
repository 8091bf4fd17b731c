package descriptor

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/address/v2"
	"github.com/btcsuite/btcd/btcec/v2"
	btcmusig "github.com/btcsuite/btcd/btcec/v2/schnorr/musig2"
	"github.com/btcsuite/btcd/btcutil/v2/hdkeychain"
	"github.com/btcsuite/btcd/chaincfg/v2"
	"github.com/btcsuite/btcd/txscript/v2"

	"github.com/tutti/tutti/internal/btc"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/share/derive"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// master is btcd's key from a seed named by a letter.
func master(letter string) *hdkeychain.ExtendedKey {
	seed := sha256.Sum256([]byte(letter))
	return must(hdkeychain.NewMaster(seed[:], &chaincfg.MainNetParams))
}

func point(key *hdkeychain.ExtendedKey, path ...uint32) *btcec.PublicKey {
	for _, index := range path {
		key = must(key.Derive(index))
	}
	return must(key.ECPubKey())
}

func keyOf(letter string, algorithm payload.Algorithm) *payload.Key {
	return &payload.Key{Algorithm: algorithm, PublicKey: point(master(letter)).SerializeCompressed(), ChainCode: [32]byte(master(letter).ChainCode())}
}

func aggregate(keys ...*btcec.PublicKey) *hdkeychain.ExtendedKey {
	sum, _, _, err := btcmusig.AggregateKeys(keys, true)
	chainCode := derive.MuSig2ChainCode()
	return hdkeychain.NewExtendedKey(chaincfg.MainNetParams.HDPublicKeyID[:], must(sum, err).FinalKey.SerializeCompressed(), chainCode[:], make([]byte, 4), 0, 0, false)
}

// fill writes the xpubs for $A, $B and $C, and A's key in hex for $P and x-only for $X.
var fill = func() func(string) string {
	plain := point(master("A")).SerializeCompressed()
	pairs := []string{"$P", fmt.Sprintf("%x", plain), "$X", fmt.Sprintf("%x", plain[1:])}
	for _, letter := range []string{"A", "B", "C"} {
		pairs = append(pairs, "$"+letter, must(master(letter).Neuter()).String())
	}
	return strings.NewReplacer(pairs...).Replace
}()

func outputAt(text string, branch int, index uint32) *Output {
	return must(must(Parse(fill(text))).Derive(branch, index))
}

func TestDefaultsAgreeWithBtcd(t *testing.T) {
	a, b := point(master("A")), point(master("B"))
	group := &payload.Key{
		Algorithm: payload.BIP340, PublicKey: point(aggregate(a, b)).SerializeCompressed(), ChainCode: derive.MuSig2ChainCode(),
		Participants: [][]byte{a.SerializeCompressed(), b.SerializeCompressed()},
	}
	for network, prefix := range map[Network]string{Mainnet: "bc1", Testnet: "tb1", Signet: "tb1", Regtest: "bcrt1"} {
		params := must(btc.Params(network))
		for index := range uint32(8) {
			taproot := func(root *hdkeychain.ExtendedKey) string {
				return must(address.NewAddressTaproot(txscript.ComputeTaprootKeyNoScript(point(root, 1, index)).SerializeCompressed()[1:], params)).String()
			}
			for key, want := range map[*payload.Key]string{
				group:                      taproot(aggregate(a, b)),
				keyOf("A", payload.BIP340): taproot(master("A")),
				keyOf("A", payload.ECDSA):  must(address.NewAddressWitnessPubKeyHash(address.Hash160(point(master("A"), 1, index).SerializeCompressed()), params)).String(),
			} {
				d := must(Default(key, network))
				if got := must(must(d.Derive(1, index)).Address(network)); got != want || !strings.HasPrefix(got, prefix) || d.HasTestKeys() == (network == Mainnet) {
					t.Errorf("%s at %d on %s: %s, want %s", d, index, network, got, want)
				}
			}
		}
	}
	group.Participants[1] = point(master("C")).SerializeCompressed()
	if _, err := Default(group, Mainnet); err == nil {
		t.Error("a key has the wallet of other participants")
	}
}

func TestParticipantsAreSortedAfterDerivation(t *testing.T) {
	for index := range uint32(12) {
		want := point(aggregate(point(master("A"), 1, index), point(master("B"), 3, index)))
		if got := outputAt("tr(musig($A/<0;1>/*,$B/<2;3>/*))", 1, index).Key.PublicKey; !bytes.Equal(got, want.SerializeCompressed()) {
			t.Errorf("index %d: %x", index, got)
		}
	}
}

func TestOneAggregateUnderTwoBranches(t *testing.T) {
	const group = "musig([aaaaaaaa/87h/0h]$A,[bbbbbbbb/87h/1h]$B,[cccccccc/87h/2h]$C)"
	text := "tr(" + group + "/<0;1>/*,pk(" + group + "/<2;3>/*))"
	out := outputAt(text, 1, 7)
	root := aggregate(point(master("A")), point(master("B")), point(master("C")))
	script := slices.Concat([]byte{32}, point(root, 3, 7).SerializeCompressed()[1:], []byte{txscript.OP_CHECKSIG})
	hash := txscript.NewBaseTapLeaf(script).TapHash()
	if want := must(txscript.PayToTaprootScript(txscript.ComputeTaprootOutputKey(point(root, 1, 7), hash[:]))); !bytes.Equal(out.Script, want) {
		t.Errorf("the script is %x, want %x", out.Script, want)
	}
	for i, key := range []Key{out.Key, out.Leaves[0].Keys[0]} {
		if !slices.Equal(key.Origin, []uint32{uint32(1 + 2*i), 7}) || key.Fingerprint != btc.Fingerprint(point(root).SerializeCompressed()) || key.XPub != root.String() {
			t.Errorf("key %d: %+v", i, key)
		}
		for _, p := range key.Participants {
			if !slices.Equal(p.Origin, []uint32{firstHardened + 87, firstHardened + uint32(p.Fingerprint[0]&15-10)}) {
				t.Errorf("key %d has the participant %+v", i, p)
			}
		}
	}
	if written := must(Parse(fill(text))).String(); !strings.HasPrefix(written, fill(text)+"#") {
		t.Errorf("it is written as %s", written)
	}
}

func TestLeaves(t *testing.T) {
	keys := []string{fmt.Sprintf("%x", point(master("B")).SerializeCompressed()[1:]), fmt.Sprintf("%x", point(master("C")).SerializeCompressed()[1:])}
	b, c, low, high := keys[0], keys[1], slices.Min(keys), slices.Max(keys)
	sorted := low + " OP_CHECKSIG " + high + " OP_CHECKSIGADD 1 OP_NUMEQUAL"
	tree := "pk($C)"
	scripts := []string{c + " OP_CHECKSIG"}
	for leaf, script := range map[string]string{
		"multi_a(2,$C,$B)":                        c + " OP_CHECKSIG " + b + " OP_CHECKSIGADD 2 OP_NUMEQUAL",
		"sortedmulti_a(1,$B,$C)":                  sorted,
		"sortedmulti_a(1,$C,$B)":                  sorted,
		"and_v(v:pk($B),older(144))":              b + " OP_CHECKSIGVERIFY 9000 OP_CHECKSEQUENCEVERIFY",
		"and_v(v:older(5),pk($B))":                "5 OP_CHECKSEQUENCEVERIFY OP_VERIFY " + b + " OP_CHECKSIG",
		"and_v(v:multi_a(1,$B,$C),after(900000))": b + " OP_CHECKSIG " + c + " OP_CHECKSIGADD 1 OP_NUMEQUALVERIFY a0bb0d OP_CHECKLOCKTIMEVERIFY",
	} {
		tree, scripts = "{"+tree+","+leaf+"}", append(scripts, script)
	}
	out := outputAt("tr($A,"+tree+")", 0, 0)
	for i, script := range scripts {
		leaf := out.Leaves[i]
		if got := must(txscript.DisasmString(leaf.Script)); got != script || leaf.Depth != min(6, 7-i) {
			t.Errorf("leaf %d at depth %d is %s, want %s", i, leaf.Depth, got, script)
		}
		if err := txscript.VerifyTaprootLeafCommitment(must(txscript.ParseControlBlock(leaf.ControlBlock)), out.Script[2:], leaf.Script); err != nil {
			t.Errorf("leaf %d: %v", i, err)
		}
	}
}

func TestTypedForms(t *testing.T) {
	want := must(Parse(fill("tr([0123abcd/86h/0h]$A/<0;1>/*,pk($X))"))).String()
	for _, typed := range []string{
		"\ufeff" + want + "\r\n",
		want[:40] + "\n  " + want[40:],
		fill("tr( [0123ABCD/86'/0’] $A / <0; 1> / *,\u00a0pk(" + strings.ToUpper(fill("$X")) + ") )"),
	} {
		if d, err := Parse(typed); err != nil || d.String() != want {
			t.Errorf("%q: %v, %v", typed, d, err)
		}
	}
	for i := range len(want) {
		if _, err := Parse(want[:i] + string(want[i]^1) + want[i+1:]); err == nil {
			t.Errorf("character %d can be changed", i)
		}
	}
}

func TestRefusals(t *testing.T) {
	secret := master("A").String()
	for text, want := range map[string]string{
		"":                                    "empty",
		"$A":                                  "must start with",
		"sh(wpkh($A))":                        "sh() is not supported",
		"tr($A)#":                             "0 characters",
		"tr($A))":                             "after the end",
		"tr($A/0/*":                           "the text ends",
		"tr($A/*/0)":                          "close tr()",
		"tr(é)":                               "no place",
		"tr(" + secret + ")":                  "private key",
		"tr(" + strings.Repeat("L", 52) + ")": "private key",
		"tr(z" + fill("$A")[1:] + ")":         "zpub",
		"tr(" + strings.Repeat("f", 64) + ")": "not a point",
		"wpkh($X)":                            "x-only",
		"wpkh($A,pk($B))":                     "close wpkh()",
		"tr($P/0)":                            "must be an xpub",
		"tr($A/0h)":                           "hardened",
		"tr($A/2147483648)":                   "from 0 to",
		"tr($A/1 7)":                          "blank between",
		"tr([abc]$A)":                         "8 hex digits",
		"tr($A/<0>)":                          "from 2 to",
		"tr($A/<1;1>)":                        "twice",
		"tr($A/<0;1>/<2;3>)":                  "only once",
		"tr($A/<0;1>,pk($B/<0;1;2>))":         "an earlier one",
		"tr(musig($A,musig($B,$C)))":          "nested",
		"tr(musig($X,$B))":                    "x-only",
		"tr(musig($A,$B)/0h)":                 "hardened",
		"tr(musig($A/*,$B)/0)":                "participant 1",
		"tr([0123abcd]musig($A,$B))":          "origin",
		"tr($A,{pk($B)})":                     "two halves",
		"tr($A,multi_a(0,$B))":                "threshold",
		"tr($A,multi_a(2,$B))":                "threshold",
		"wsh(pk($X))":                         "x-only",
		"wsh(pk(musig($A,$B)))":               "only in tr()",
		"wsh($A)":                             "a script must start here",
		"wsh(" + secret + ")":                 "a script must start here",
		"sh(wsh(pk($A))":                      "close sh()",
		"tr($A,multi(1,$B))":                  "are for wsh()",
		"wsh(and_v(v:pk($A),older(1 7)))":     "blank between",
		"wsh(and_v(v:pk($P),pkh($A)))":        "in the script twice",
		"wsh(or_d(pk($A/<0;1>),pk($A/1)))":    "in the script twice",
		"tr($A,older(5))":                     "anyone",
		"tr($A,and_v(v:older(5),after(5)))":   "anyone",
		"tr($A,and_v(v:pk($B),older(65536)))": "would not wait",
		"tr($A,and_v(v:pk($B),older(70000)))": "would not wait",
		"tr($A,and_v(v:pk($B),after(0)))":     "locks nothing",

		"tr($A" + strings.Repeat("/0", 33) + ")":         "32 steps",
		"tr($A," + strings.Repeat("{", 129):              "128 deep",
		"tr(musig(" + strings.Repeat("$P,", 1000) + "$P": "1000 keys",
		strings.Repeat(" ", MaxSize+1):                   "128 KiB",
	} {
		if _, err := Parse(fill(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret[20:30]) {
			t.Errorf("%.60s: %v, want %q", text, err, want)
		}
	}
}

func TestDeriveRefusesWhatTheDescriptorLacks(t *testing.T) {
	for text, at := range map[string]position{"tr($A/*)": {1, 0}, "tr($A/<0;1>)": {0, 1}, "tr($A/<0;1>/*)": {2, 0}, "tr($B/*)": {0, firstHardened}} {
		if _, err := must(Parse(fill(text))).Derive(at.branch, at.index); err == nil {
			t.Errorf("%s has %v", text, at)
		}
	}
}

func TestFind(t *testing.T) {
	key, impostor := keyOf("A", payload.BIP340), keyOf("A", payload.BIP340)
	impostor.ChainCode[0]++
	origin := fmt.Sprintf("[%x/5]", btc.Fingerprint(key.PublicKey))
	for text, want := range map[string]string{
		"tr($A/3/*)":                       "-1 false m/3/0;",
		"tr($B,{pk($C),multi_a(1,$B,$X)})": "1 false m;",
		"tr(musig($A/2/*,$B/*),pk($A/1))":  "-1 true m/2/0;0 false m/1;",
		"rawtr($A)":                        "",
		"wpkh($A)":                         "",
		"tr(" + origin + "$B/*)":           "",
		"tr(" + must(KeyExpression(impostor, Mainnet)) + "/*)":                       "",
		"tr(" + origin + must(must(master("A").Derive(5)).Neuter()).String() + "/*)": "-1 false m/5/0;",
	} {
		got := ""
		for _, place := range outputAt(text, 0, 0).Find(key) {
			got += fmt.Sprintf("%d %t %s;", place.Leaf, place.Participant, place.Path)
		}
		if got != want {
			t.Errorf("%s: %q, want %q", text, got, want)
		}
	}
}

func TestWithRecovery(t *testing.T) {
	d := must(Parse(fill("tr($A/<0;1>/*)")))
	twice := must(must(d.WithRecovery(fill("$B/<0;1>/*"), 10)).WithRecovery(fill("multi_a(1,$B/*,$C/*)"), 65535))
	if want := fill("tr($A/<0;1>/*,{and_v(v:pk($B/<0;1>/*),older(10)),and_v(v:multi_a(1,$B/*,$C/*),older(65535))})#"); !strings.HasPrefix(twice.String(), want) {
		t.Errorf("got %s", twice)
	}
	for spender, blocks := range map[string]uint32{"$B": 0, "$C": 65536, "$B),older(1)),and_v(v:pk($C": 10, "$B/<0;1;2>": 10, "": 10} {
		if _, err := d.WithRecovery(fill(spender), blocks); err == nil {
			t.Errorf("%s after %d is accepted", spender, blocks)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(fill("wpkh([0123abcd/84'/0h]$A/<0;1>/*)"))
	f.Add(fill("tr(musig($A,$B)/<0;1>/*,{sortedmulti_a(1,$X,$C/*),and_v(v:pk(musig($P,$B/*)),older(9))})"))
	f.Add(fill("multi_a(1,$P,$X)"))
	f.Add(fill("sh(wsh(or_d(multi(1,$P,$B/<0;1>/*),and_v(v:thresh(1,pkh($B/<2;3>/*),a:pkh($C)),older(9)))))"))
	base := must(Parse(fill("tr($A)")))
	f.Fuzz(func(t *testing.T, text string) {
		d, err := Parse(text)
		if err != nil {
			if d, err = base.WithRecovery(text, 1); err != nil {
				return
			}
		}
		if again := must(Parse(d.String())); again.String() != d.String() {
			t.Fatalf("%s reads back as %s", d, again)
		}
		for branch, single := range must(d.Split(Regtest)) {
			if !bytes.Equal(must(must(Parse(single)).Derive(0, 0)).Script, must(d.Derive(branch, 0)).Script) {
				t.Fatalf("branch %d of %s is not %s", branch, d, single)
			}
		}
	})
}

// Homes store these IDs. The first release gave them, to leaves that repeat a key.
func TestReleasedWalletsKeepTheirIDsAndAddresses(t *testing.T) {
	const xpub = "xpub661MyMwAqRbcGWzyahcFU3YgrfXVqcC8X9BRCx7CzzfP2bpMhsX643A8GPaDso1hX66VWEtdgfug28kUpwFD8WUTjknqSf6JVGHdx4BmR4e"
	for text, want := range map[string]string{
		"tr(X,and_v(v:older(016),multi_a(01,X/<0;1>/*,X/<0;1>/*)))":             "58d62aa76df867bf645f063c70d2513da5405a9a bc1p5zywd729p93h05nrmmmkm7twm3r38x4lw50hu53cqacp6kkuy32qlcpe9v",
		"tr(X,{sortedmulti_a(2,X/1,X/2,X/1),and_v(v:pk(X),after(2147483647))})": "e1dd7c187ef84d7db81b9f556793c550fa053db4 bc1pnt63dz72ugpzpdq24ukw6eua5l406cy5jwelrd696jtharw9pwzs9t66jp",
	} {
		d := must(Parse(strings.ReplaceAll(text, "X", xpub)))
		if got := d.ID() + " " + must(must(d.Derive(0, 0)).Address(Mainnet)); got != want {
			t.Errorf("%s: %s", text, got)
		}
	}
}
