package solana

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/address/v2/base58"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/solana/internal/wire"
)

// v1 is as draft, and takes the same instructions.
func v1(mask uint32, config []byte, instructions ...[]byte) []byte {
	var headers, contents []byte
	for _, in := range instructions {
		accounts, data := in[2:2+in[1]], in[3+in[1]:]
		if in[2+in[1]] >= 0x80 {
			data = data[1:]
		}
		headers, contents = slices.Concat(headers, in[:2], u32(uint32(len(data)))[:2]), slices.Concat(contents, accounts, data)
	}
	legacy := draft()
	return slices.Concat([]byte{0x81}, legacy[:3], u32(mask), filled(9), []byte{byte(len(instructions))}, legacy[3:4+32*loaded], config, headers, contents)
}

func signerList(signers []int) []byte {
	list := []byte{byte(len(signers))}
	for _, signer := range signers {
		list = append(list, addressOf(signer)...)
	}
	return list
}

func offChain(parts ...[]byte) []byte {
	return append([]byte("\xffsolana offchain"), slices.Concat(parts...)...)
}

func shortV0(format byte, text string) []byte {
	return offChain([]byte{0, format}, u32(uint32(len(text)))[:2], []byte(text))
}

func longV0(format byte, text string, signers ...int) []byte {
	return offChain([]byte{0}, filled(4), []byte{format}, signerList(signers), u32(uint32(len(text)))[:2], []byte(text))
}

func offChainV1(text string, signers ...int) []byte {
	return offChain([]byte{1}, signerList(signers), []byte(text))
}

func TestSavedCases(t *testing.T) {
	t.Parallel()
	for file, c := range map[string]struct{ effects, words string }{
		"sol-stake-a.txt":         {"transfer BXabQGQWhJcCK4uU24fGxXb5KB3JEEDjRfmE8jdxHWjM 5000000000 kept; stake 8nsakwoJDMm4bNjVA2WZ3y29ch9bXsE8deqJULmDZ78x", "delegate the stake"},
		"solana-memo-default.b64": {"message Memo4c2pN8afCj432Lb7RMVKi9PbQnnW7ewFFaV3oAH; transfer T 10000000", `"invoice 7"`},
		"sol-v1-a.txt":            {"transfer E6Lv3inbVrr1dSbontUt4PfLnyKkBY4QhPifk52buVAa 5000", "400000 compute units"},
		"sol-offchain-a.txt":      {"message", "Log in to example.org, challenge 4417"},
		"solana-with-fee.b64":     {"transfer beta 4vJ9JU1bJJE96FWSJKvHsmmFADCg4gpZQff4P3bkLKi 1000000000", "its issuer keeps"},
	} {
		data, err := os.ReadFile("testdata/" + file)
		if err != nil {
			t.Fatal(err)
		}
		s := mustDecode(t, data, nil).Describe()
		if words := fmt.Sprint(s.Lines, s.Warnings, string(s.Content)); effectsOf(s) != c.effects || !strings.Contains(words, c.words) || strings.Contains(words, "UNKNOWN") {
			t.Errorf("%s: %q, in the words %s", file, effectsOf(s), words)
		}
	}
}

func TestNewFormsAreSignedAndReadAgain(t *testing.T) {
	t.Parallel()
	room := 4096 - 2*len(emptySlot) - len(v1(0, nil, call(memo, nil)))
	for _, message := range [][]byte{
		v1(0, nil, send(own, alpha, 1)), v1(0, nil, call(memo, nil, make([]byte, room))),
		longV0(0, "hi", own, other), longV0(2, strings.Repeat("é", 32767), own, other), offChainV1("a\nb", other, own),
	} {
		ours := ed25519.Sign(secrets[own], message)
		want, field := whole(message, ours, emptySlot[:]), "envelope"
		if message[0] == 0x81 {
			want, field = slices.Concat(message, ours, emptySlot[:]), "transaction"
		} else if message[16] == 1 {
			want = whole(message, emptySlot[:], ours)
		}
		for _, saved := range []string{string(message), hex.EncodeToString(message), base64.StdEncoding.EncodeToString(message)} {
			out, err := mustDecode(t, []byte(saved), ownKey).Finish([]payload.Signature{{Bytes: ours}})
			if err != nil || out.Text != base64.StdEncoding.EncodeToString(want) || out.Fields[field] != out.Text || out.Fields["missing"] != listed[other] {
				t.Fatalf("%.40x: %.99v, %v", message, out, err)
			}
		}
		if len(mustDecode(t, want, ownKey).Jobs()) != 0 {
			t.Errorf("%.40x would be signed again", message)
		}
	}
}

func TestAMessageWithoutSignersGivesItsSignature(t *testing.T) {
	t.Parallel()
	message := shortV0(0, "hello")
	p, signature := mustDecode(t, message, ownKey), ed25519.Sign(secrets[own], message)
	out, err := p.Finish([]payload.Signature{{Bytes: signature}})
	if s := p.Describe(); err != nil || out.Text != base58.Encode(signature) || string(s.Content) != "hello" || s.Fee != nil {
		t.Fatal(out, err, s)
	}
}

func TestTheFeeOfV1(t *testing.T) {
	t.Parallel()
	limits := slices.Concat(u32(1000), u32(1000))
	for fee, message := range map[string][]byte{
		"10007":                v1(0xf, append(u64(7), limits...), price(1e9), price(1), call(compute, nil)),
		"25000":                v1(0xc, limits, call(precompile, nil, []byte{3})),
		"18446744073709561615": v1(0xf, append(u64(math.MaxUint64), limits...)),
	} {
		if s := mustDecode(t, message, ownKey).Describe(); s.Fee.String() != fee || len(s.Effects) > 0 || strings.Contains(fmt.Sprint(s.Warnings), "will fail") {
			t.Errorf("want %s: %+v", fee, s)
		}
	}
	if s := mustDecode(t, v1(0, nil), ownKey).Describe(); !strings.Contains(fmt.Sprint(s.Warnings), "will fail") {
		t.Error(s.Warnings)
	}
}

func TestRefusalsOfNewForms(t *testing.T) {
	t.Parallel()
	good := v1(0, nil, send(own, alpha, 1))
	changed := func(at int, to byte) []byte { return slices.Concat(good[:at], []byte{to}, good[at+1:]) }
	// As the short form, its text takes in all of the long form's fields.
	twoFaced := offChain([]byte{0, 1, 67, 0}, bytes.Repeat([]byte{'a'}, 29), []byte{0, 1}, filled(3), []byte{2, 0}, []byte("hi"))
	room := 4096 - 2*len(emptySlot) - len(v1(0, nil, call(memo, nil)))
	for want, data := range map[string][]byte{
		"unknown setting":                  v1(32, u32(0)),
		"only one of":                      v1(2, u32(0)),
		"heap size: 33000":                 v1(16, u32(33000)),
		"signature count: it is 13":        changed(1, 13),
		"instruction count: it is 65":      changed(40, 65),
		"account count: it is 65":          changed(41, 65),
		"signatures it has 4097 bytes":     v1(0, nil, call(memo, nil, make([]byte, room+1))),
		"signature 2: truncated":           slices.Concat(good, emptySlot[:]),
		"1 trailing bytes":                 slices.Concat(good, emptySlot[:], emptySlot[:], []byte{0}),
		"did not sign":                     slices.Concat(good, emptySlot[:], filled(1), filled(1)),
		"comes before its signatures":      whole(good, emptySlot[:], emptySlot[:]),
		"accounts: index 13":               v1(0, nil, send(own, loaded, 1)),
		"off-chain version: it is 2":       offChain([]byte{2}),
		"off-chain version: truncated":     offChain(),
		"format: it is 3":                  shortV0(3, "hi"),
		"only printable ASCII":             longV0(0, "a\nb", own),
		"limit of format 1 is 1232":        shortV0(1, strings.Repeat("a", 1213)),
		"not UTF-8":                        offChainV1("\xff", own),
		"it has 0 bytes":                   offChainV1("", own),
		"it has 65536 bytes":               offChainV1(strings.Repeat("a", 65536), own),
		"signer count: it is 0":            offChainV1("hi"),
		"listed twice":                     offChainV1("hi", own, own),
		"in the order of their bytes":      offChainV1("hi", own, other),
		"not a required signer":            offChainV1("hi", other),
		"it is 2, and the header asks for": whole(offChainV1("hi", own), emptySlot[:], emptySlot[:]),
		"ambiguous":                        twoFaced,
		"must be one message":              []byte("example.org wants you to sign in."),
	} {
		if _, err := Decode(payload.Request{Data: data}, ownKey); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for size := 1; size < len(good); size++ {
		if _, err := wire.Parse(good[:size]); err == nil || !strings.Contains(err.Error(), ": truncated") {
			t.Fatalf("%d bytes: %v", size, err)
		}
	}
}
