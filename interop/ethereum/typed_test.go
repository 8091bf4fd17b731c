package ethereum_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/signer/core/apitypes"

	"github.com/tutti/tutti/payload"
)

// structNames are not in sorted order. Each refers to later ones, or to any through a dynamic array.
var structNames = []string{"Order", "item", "Zone", "Asset", "Asset2"}

func (s sample) memberType(owner int) string {
	size := 1 + s.IntN(32)
	kinds := []string{"address", "bool", "string", "bytes", fmt.Sprint("bytes", size), fmt.Sprint("uint", 8*size), fmt.Sprint("int", 8*size)}
	kinds = append(kinds, structNames[owner+1:]...)
	if s.IntN(10) == 0 {
		return structNames[s.IntN(len(structNames))] + "[]"
	}
	return kinds[s.IntN(len(kinds))] + []string{"", "", "", "", "[]", "[2]", "[][1]", "[2][]"}[s.IntN(8)]
}

func (s sample) value(types apitypes.Types, kind string, depth int) any {
	if open := strings.LastIndex(kind, "["); open >= 0 {
		length, err := strconv.Atoi(strings.Trim(kind[open:], "[]"))
		if err != nil && depth < 4 {
			length = s.IntN(3)
		}
		items := []any{}
		for range length {
			items = append(items, s.value(types, kind[:open], depth+1))
		}
		return items
	}
	if members, isStruct := types[kind]; isStruct {
		fields := object{}
		for _, m := range members {
			fields[m.Name] = s.value(types, m.Type, depth+1)
		}
		return fields
	}
	family := strings.TrimRight(kind, "0123456789")
	size, _ := strconv.Atoi(kind[len(family):])
	switch {
	case kind == "address":
		return s.address().Hex()
	case kind == "bool":
		return s.IntN(2) == 0
	case kind == "string":
		return []string{"", "0x12", "é😀\n\"\\\x00", hexutil.Encode(s.bytes(40))}[s.IntN(4)]
	case kind == "bytes":
		return hexutil.Encode(s.bytes(s.IntN(70)))
	case family == "bytes":
		return hexutil.Encode(s.bytes(size))
	case family == "uint":
		return hexutil.EncodeBig(s.number(size))
	case s.IntN(2) == 0:
		return new(big.Int).Not(s.number(size - 1)).String()
	}
	return s.number(size - 1).String()
}

func TestTypedDataAgrees(t *testing.T) {
	domain := []apitypes.Type{
		{Name: "name", Type: "string"}, {Name: "version", Type: "string"}, {Name: "chainId", Type: "uint256"},
		{Name: "verifyingContract", Type: "address"}, {Name: "salt", Type: "bytes32"},
	}
	forSeeds(t, 1000, func(s sample) {
		types := apitypes.Types{}
		for i, name := range structNames {
			for j := range 1 + s.IntN(4) {
				types[name] = append(types[name], apitypes.Type{Name: fmt.Sprint("m", 9-j), Type: s.memberType(i)})
			}
		}
		chosen := 1 + s.IntN(31)
		for i, m := range domain {
			if chosen>>i&1 == 1 {
				types["EIP712Domain"] = append(types["EIP712Domain"], m)
			}
		}
		domainValues := s.value(types, "EIP712Domain", 0).(object)
		for name, value := range domainValues {
			if value == "" { // go-ethereum takes an empty name or version as absent
				domainValues[name] = "1"
			}
		}
		written := object{"types": types, "primaryType": "Order", "domain": domainValues, "message": s.value(types, "Order", 0)}
		var theirs apitypes.TypedData
		s.equal("the error", json.Unmarshal(toJSON(written), &theirs), nil)
		digest, _, err := apitypes.TypedDataAndHash(theirs)
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", s.seed, err, toJSON(written))
		}
		_, output := s.sign(payload.Request{Data: toJSON(written)}, digest)
		s.equal("the signer", recoverBare(digest, output.Text), s.account())
		s.sign(payload.Request{Data: toJSON(theirs)}, digest) // with blanks for the domain's unused fields
		delete(types, "EIP712Domain")
		s.sign(payload.Request{Data: toJSON(written)}, digest)
	})
}
