package solana

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/address/v2/base58"
	"golang.org/x/text/encoding/unicode"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/solana/internal/wire"
	"github.com/tutti/tutti/share/derive"
)

func TestSavedForms(t *testing.T) {
	for _, message := range [][]byte{draft(send(own, alpha, 7)), withTables(send(own, loaded, 1<<64-1))} {
		for _, data := range [][]byte{message, whole(message), whole(message, emptySlot[:], emptySlot[:])} {
			forms := []string{string(data)}
			for _, text := range []string{
				base64.StdEncoding.EncodeToString(data), base64.RawURLEncoding.EncodeToString(data), base58.Encode(data), hex.EncodeToString(data), fmt.Sprintf("0X% X", data),
			} {
				marked, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text + "\r\n")
				if _, err := Decode(payload.Request{Data: []byte(marked[2:])}, ownKey); err == nil || !strings.Contains(err.Error(), "UTF-16 without a byte-order mark") {
					t.Errorf("without its mark: %v", err)
				}
				forms = append(forms, text, marked, "\ufeff "+text[:64]+"\r\n"+text[64:]+"\u00a0", `"`+text+"\"\n")
			}
			for _, form := range forms {
				if jobs := mustDecode(t, []byte(form), ownKey).Jobs(); len(jobs) != 1 || !bytes.Equal(jobs[0].Message, message) {
					t.Errorf("%.40q is misread", form)
				}
			}
		}
	}
}

// twoFaced is a message for one signer, and also a transaction whose signature
// covers that message's header and first accounts.
func twoFaced() []byte {
	inner := slices.Concat([]byte{1, 0, 0, 1}, filled(3), filled(9), []byte{0})
	return slices.Concat([]byte{1, 0, 0, 2}, filled(1), filled(2)[:29], inner[:len(inner)-34], []byte{1, 1, 0, 30}, make([]byte, 30))
}

func TestRefusals(t *testing.T) {
	good := draft(send(own, alpha, 1))
	changed := func(at int, to ...byte) []byte { return slices.Concat(good[:at], to, good[at+1:]) }
	indexes := make([]byte, maxAccounts-loaded+1)
	for i := range indexes {
		indexes[i] = byte(i)
	}
	room := maxTransactionSize - 1 - 2*len(emptySlot) - len(draft()) - 4
	mustDecode(t, draft(call(memo, nil, make([]byte, room))), ownKey)
	mustDecode(t, versioned(good, table(7, indexes[1:], nil)), ownKey)
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "is empty, and must be one message"},
		{[]byte(`{"message": 1}`), "must be one message"},
		{[]byte(hex.EncodeToString(good)[1:]), "read as hex: encoding/hex: odd length"},
		{[]byte(base64.StdEncoding.EncodeToString(good[:len(good)-1])), "read as base64: it is neither a message (instruction 1 data: truncated"},
		{[]byte("AQABA2zq"), "read as base64: it is neither a message (account"}, // base58 too, by chance
		{make([]byte, MaxSize+1), "the limit is 262144"},
		{bytes.Repeat([]byte("z"), maxBase58+1), "the limit is 16384; use base64"},
		{bytes.Repeat([]byte{1}, maxTransactionSize+1), "size: it has 1233 bytes"},
		{draft(call(memo, nil, make([]byte, room+1))), "size: with its signatures it has 1233 bytes"},
		{twoFaced(), "ambiguous"},
		{[]byte(hex.EncodeToString(twoFaced())), "ambiguous"},
		{append([]byte{0x82}, good...), "version: it is 2"},
		{append(slices.Clone(good), 0), "1 trailing bytes"},
		{changed(1, 2), "header: no signer is writable"},
		{changed(2, loaded-1), "header: 2 signers and 12 read-only"},
		{changed(3, 0x80|loaded, 0), "account count: the length is not in its shortest form"},
		{changed(3, 0xff, 0xff, 3), "account count: the length is beyond"},
		{bytes.Replace(good, filled(4), filled(3), 1), "account 4: " + listed[alpha] + " is listed twice"},
		{draft(call(own, nil)), "instruction 1 program: index 0"},
		{draft(call(loaded, nil)), "instruction 1 program: index 13"},
		{withTables(call(loaded, nil)), "instruction 1 program: index 13"},
		{withTables(send(own, loaded+3, 1)), "instruction 1 accounts: index 16"},
		{versioned(good, table(7, nil, nil)), "lookup table 1: it loads no account"},
		{versioned(good, table(7, []byte{1}, []byte{1})), "listed twice"},
		{versioned(good, table(7, indexes, nil)), "more than 256 accounts"},
		{draft(price(1), price(2)), "instruction 2 data: this compute-budget setting is given twice"},
		{draft(call(compute, nil, []byte{3}, u64(1e18), []byte{0})), "the fee cannot be told"},
		{draft(call(compute, nil, []byte{0})), "the fee cannot be told"},
		{draft(call(compute, nil)), "the fee cannot be told"},
		{whole(good, emptySlot[:]), "signature count: it is 1"},
		{whole(good, emptySlot[:], ed25519.Sign(secrets[other], draft())), "signature 2: " + listed[other] + " did not sign"},
		{slices.Concat(good[:4], filled(3), good[36:68], secrets[own][32:], good[100:]), "not a required signer"},
	} {
		if _, err := Decode(payload.Request{Data: c.data}, ownKey); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
	for want, r := range map[string]payload.Request{
		"no parameter":          {Data: good, Params: map[string]string{"network": "devnet"}},
		"not a required signer": {Data: good, Path: derive.Path{1}},
	} {
		if _, err := Decode(r, ownKey); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := Decode(payload.Request{Data: good}, &payload.Key{Algorithm: payload.ECDSA}); err == nil || !strings.Contains(err.Error(), "Ed25519") {
		t.Error(err)
	}
}

func TestEveryTruncationNamesItsField(t *testing.T) {
	message, named := withTables(advance, send(own, loaded, 1)), regexp.MustCompile(`\w: truncated`)
	for _, data := range [][]byte{message, whole(message, emptySlot[:], emptySlot[:])} {
		for size := range data {
			if _, err := wire.Parse(data[:size]); err == nil || !named.MatchString(err.Error()) {
				t.Fatalf("%d bytes: %v", size, err)
			}
		}
	}
}

func TestSignersFillTheirSlotsInTurn(t *testing.T) {
	message := withTables(send(own, alpha, 1))
	ours, theirs := ed25519.Sign(secrets[own], message), ed25519.Sign(secrets[other], message)
	first, err := mustDecode(t, message, &payload.Key{Algorithm: payload.Ed25519, PublicKey: secrets[other][32:]}).Finish([]payload.Signature{{Bytes: theirs}})
	if err != nil || first.Fields["missing"] != listed[own] || first.Fields["id"] != "" || first.Fields["signature"] != base58.Encode(theirs) {
		t.Fatal(first, err)
	}
	p := mustDecode(t, []byte(first.Text), ownKey)
	for _, wrong := range [][]payload.Signature{nil, {{Bytes: theirs}}, {{Bytes: ours[1:]}}, {{Bytes: ours}, {Bytes: ours}}} {
		if _, err := p.Finish(wrong); err == nil {
			t.Errorf("finished with %v", wrong)
		}
	}
	last, err := p.Finish([]payload.Signature{{Bytes: ours}})
	want := base64.StdEncoding.EncodeToString(whole(message, ours, theirs))
	if err != nil || last.Text != want || last.Fields["transaction"] != want || last.Fields["id"] != base58.Encode(ours) || last.Fields["missing"] != "" {
		t.Fatal(last, err)
	}
	if jobs := mustDecode(t, []byte(last.Text), ownKey).Jobs(); len(jobs) != 0 {
		t.Fatal("it would be signed again")
	}
}

func FuzzDecode(f *testing.F) {
	message := withTables(advance, price(5), limit(9), send(own, loaded, 1), call(memo, nil, []byte("hi")),
		call(token2022, []byte{alpha, mint, beta, own}, []byte{12}, u64(1), []byte{6}), call(associated, []byte{own, alpha, beta, mint, system, token}))
	for _, seed := range [][]byte{message, draft(advance), draft(everyForm()...), v1(0x1f, slices.Concat(u64(1), u32(1), u32(1), u32(32<<10)), everyForm()...),
		shortV0(0, "hi"), longV0(1, "é", own, other), whole(offChainV1("hi", own), emptySlot[:]), whole(message, emptySlot[:], ed25519.Sign(secrets[other], message))} {
		f.Add(seed)
		f.Add([]byte(base64.StdEncoding.EncodeToString(seed)))
		f.Add([]byte(base58.Encode(seed)))
		f.Add([]byte(hex.EncodeToString(seed)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Decode(payload.Request{Data: data}, ownKey)
		if err != nil || len(p.Jobs()) == 0 {
			return
		}
		out, err := p.Finish([]payload.Signature{{Bytes: ed25519.Sign(secrets[own], p.Jobs()[0].Message)}})
		if err != nil {
			t.Fatal(err)
		}
		if signed := p.Jobs()[0].Message; (signed[0] == 0xff) != (p.Describe().Content != nil) {
			t.Fatalf("%x is shown as %s", signed, p.Describe().Title)
		} else if out.Text == out.Fields["signature"] {
			return // a message that lists no signers has no envelope
		}
		before, after := p.Describe(), mustDecode(t, []byte(out.Text), ownKey).Describe()
		if effectsOf(before) != effectsOf(after) || before.Fee.String() != after.Fee.String() {
			t.Fatalf("signing changed %v into %v", before, after)
		}
		for _, e := range before.Effects {
			if (e.To != "" || e.Amount != nil) && len(base58.Decode(e.To)) != addressSize && !strings.HasPrefix(e.To, "lookup:") {
				t.Fatalf("%q is neither an address nor marked", e.To)
			}
		}
	})
}
