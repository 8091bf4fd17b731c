package solana

import (
	"bytes"
	"crypto/ed25519"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/address/v2/base58"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/solana/internal/programs"
)

// The accounts of a draft, by index.
const (
	own = iota
	other
	alpha
	beta
	mint
	system
	compute
	token
	token2022
	associated
	memo
	precompile
	stake
	loaded // the first from a lookup table
)

const versionFlag, maxAccounts, maxTransactionSize, addressSize = 0x80, 256, 1232, 32

var (
	emptySlot                    [ed25519.SignatureSize]byte
	transferTag, advanceNonceTag = u32(2), u32(4)

	secrets = []ed25519.PrivateKey{ed25519.NewKeyFromSeed(filled(1)), ed25519.NewKeyFromSeed(filled(2))}
	ownKey  = &payload.Key{Algorithm: payload.Ed25519, PublicKey: secrets[own][32:]}
	listed  = []string{
		base58.Encode(secrets[own][32:]), base58.Encode(secrets[other][32:]), base58.Encode(filled(3)), base58.Encode(filled(4)), base58.Encode(filled(5)),
		programs.System, programs.Budget, programs.Token, programs.Token2022, programs.Associated,
		"MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr", "Ed25519SigVerify111111111111111111111111111", "Stake11111111111111111111111111111111111111",
	}
	// short writes the names above in place of their addresses.
	short = func() *strings.Replacer {
		pairs := []string{base58.Encode(filled(7)), "T", base58.Encode(filled(8)), "U"}
		for i, name := range strings.Fields("own other alpha beta mint system compute token token2022 associated memo precompile stake") {
			pairs = append(pairs, listed[i], name)
		}
		return strings.NewReplacer(pairs...)
	}()
)

func filled(b byte) []byte         { return bytes.Repeat([]byte{b}, 32) }
func u64(n uint64) []byte          { return binary.LittleEndian.AppendUint64(nil, n) }
func u32(n uint32) []byte          { return binary.LittleEndian.AppendUint32(nil, n) }
func addressOf(account int) []byte { return base58.Decode(listed[account]) }
func vector(b []byte) []byte {
	return append(binary.AppendUvarint(nil, uint64(len(b))), b...)
}

func call(program byte, accounts []byte, data ...[]byte) []byte {
	return slices.Concat([]byte{program}, vector(accounts), vector(slices.Concat(data...)))
}

func send(from, to byte, lamports uint64) []byte {
	return call(system, []byte{from, to}, transferTag, u64(lamports))
}

func price(n uint64) []byte { return call(compute, nil, []byte{3}, u64(n)) }
func limit(n uint64) []byte { return call(compute, nil, []byte{2}, u64(n)[:4]) }

var advance = call(system, []byte{beta, mint, own}, advanceNonceTag)

// draft makes a legacy message that own and other must sign.
func draft(instructions ...[]byte) []byte {
	m := []byte{2, 0, loaded - mint, loaded}
	for _, address := range listed {
		m = append(m, base58.Decode(address)...)
	}
	return slices.Concat(m, filled(9), []byte{byte(len(instructions))}, slices.Concat(instructions...))
}

func table(address byte, writable, readOnly []byte) []byte {
	return slices.Concat(filled(address), vector(writable), vector(readOnly))
}

func versioned(legacy []byte, tables ...[]byte) []byte {
	return slices.Concat([]byte{versionFlag}, legacy, []byte{byte(len(tables))}, slices.Concat(tables...))
}

func withTables(instructions ...[]byte) []byte {
	return versioned(draft(instructions...), table(7, []byte{5}, []byte{6}), table(8, []byte{9}, nil))
}

func whole(message []byte, slots ...[]byte) []byte {
	return slices.Concat([]byte{byte(len(slots))}, slices.Concat(slots...), message)
}

func mustDecode(t *testing.T, data []byte, key *payload.Key) payload.Payload {
	t.Helper()
	p, err := Decode(payload.Request{Data: data}, key)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func effectsOf(s payload.Summary) string {
	var all []string
	for _, e := range s.Effects {
		all = append(all, strings.Join(strings.Fields(strings.TrimSuffix(fmt.Sprintf("%s %s %s %v", e.Action, e.To, e.Asset, e.Amount), "<nil>")), " "))
		if e.Own {
			all[len(all)-1] += " kept"
		}
	}
	return short.Replace(strings.Join(all, "; "))
}
