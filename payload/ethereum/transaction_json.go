package ethereum

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"github.com/tutti/tutti/internal/eth"
)

// refusedFields are those that libraries write as null. With a value, they mean something that cannot be signed here.
var refusedFields = map[string]error{
	"sig": errAlreadySigned, "signature": errAlreadySigned,
	"maxFeePerBlobGas": blob.errUnsupported(), "blobVersionedHashes": blob.errUnsupported(), "blobs": blob.errUnsupported(),
	"commitments": blob.errUnsupported(), "proofs": blob.errUnsupported(),
}

// typeNames are viem's.
var typeNames = map[string]txType{"legacy": legacy, "eip2930": accessListed, "eip1559": feeMarket, "eip4844": blob, "eip7702": setCode}

func transactionFromJSON(object *node) (*transaction, error) {
	kind, err := typeFromJSON(object)
	if err = cmp.Or(err, checkTransactionFields(object, kind)); err != nil {
		return nil, err
	}
	t := &transaction{kind: kind, chainID: new(big.Int), value: new(big.Int)}
	gas, gasErr := eitherField(object, "gas", "gasLimit", func(n *node) (uint64, error) {
		value, err := n.unsigned(counterBits)
		if err != nil {
			return 0, err
		}
		return value.Uint64(), nil
	})
	t.gas = new(big.Int).SetUint64(gas)
	for _, quantity := range []struct {
		name     string
		into     **big.Int
		bits     int
		required bool
	}{
		{"chainId", &t.chainID, chainIDBits, kind != legacy},
		{"nonce", &t.nonce, counterBits, true},
		{kind.priceName(), &t.price, wordBits, true},
		{"maxPriorityFeePerGas", &t.tip, wordBits, kind.hasTip()},
		{"value", &t.value, wordBits, false},
	} {
		if n := object.field(quantity.name); n.isGiven() || quantity.required {
			if *quantity.into, err = n.unsigned(quantity.bits); err != nil {
				return nil, err
			}
		}
	}
	var toErr, listErr, authorizationsErr error
	t.to, toErr = object.field("to").optionalAddress()
	data, dataErr := eitherField(object, "data", "input", callData)
	t.data = []byte(data)
	t.accessList, listErr = accessListFromJSON(object.field("accessList"))
	t.authorizations, authorizationsErr = authorizationListFromJSON(object.field("authorizationList"))
	if err := cmp.Or(gasErr, toErr, dataErr, listErr, authorizationsErr); err != nil {
		return nil, err
	}
	return t, cmp.Or(t.check(), t.checkHash(object.field("hash")))
}

// checkHash takes go-ethereum's hash, which is over a signature of zeros, or the digest that is signed.
func (t *transaction) checkHash(n *node) error {
	if !n.isGiven() {
		return nil
	}
	hash, err := n.fixedBytes(32)
	if err != nil {
		return err
	}
	if zero := new(big.Int); [32]byte(hash) != eth.Keccak(t.encode(zero, zero, zero)) && [32]byte(hash) != eth.Keccak(t.preimage()) {
		return n.errorf("it is not the hash of these fields; if you changed them on purpose, remove it")
	}
	return nil
}

// typeFromJSON infers the type from the fields where none is given.
func typeFromJSON(object *node) (txType, error) {
	n := object.field("type")
	switch {
	case n.isGiven():
	case len(object.field("authorizationList").items) > 0:
		return setCode, nil
	case object.field("maxFeePerGas").isGiven() || object.field("maxPriorityFeePerGas").isGiven():
		return feeMarket, nil
	case object.field("accessList").isGiven():
		return accessListed, nil
	default:
		return legacy, nil
	}
	name, _ := n.token.(string)
	kind, named := typeNames[name]
	if !named {
		number, err := n.unsigned(7)
		if err != nil {
			return 0, n.errorf("%.32q is not supported, only 0 (legacy), 1 (eip2930), 2 (eip1559) and 4 (eip7702)", fmt.Sprint(n.token))
		}
		kind = txType(number.Uint64())
	}
	if !kind.isSupported() {
		return 0, n.errorf("%w", kind.errUnsupported())
	}
	return kind, nil
}

func checkTransactionFields(object *node, kind txType) error {
	known := []string{
		"type", "chainId", "nonce", "from", "to", "value", "data", "input", "gas", "gasLimit",
		"gasPrice", "maxFeePerGas", "maxPriorityFeePerGas", "accessList", "authorizationList", "hash",
	}
	foreign := map[txType][]string{
		legacy:       {"maxFeePerGas", "maxPriorityFeePerGas", "accessList"},
		accessListed: {"maxFeePerGas", "maxPriorityFeePerGas"},
		feeMarket:    {"gasPrice"},
		setCode:      {"gasPrice"},
	}[kind]
	for _, name := range object.names {
		switch n, refusal := object.field(name), refusedFields[name]; {
		case refusal != nil && n.isGiven():
			return n.errorf("%w", refusal)
		case slices.Contains(signatureFields, name) && !isZeroOrAbsent(n):
			return n.errorf("%w", errAlreadySigned)
		case refusal != nil, slices.Contains(signatureFields, name):
			known = append(known, name)
		case n.isGiven() && slices.Contains(foreign, name), name == "authorizationList" && len(n.items) > 0 && kind != setCode:
			return n.errorf("it conflicts with the other fields, which make a transaction of %s", kind)
		}
	}
	return object.checkObject(known...)
}

// isZeroOrAbsent holds for what go-ethereum writes in place of a signature.
func isZeroOrAbsent(n *node) bool {
	value, err := n.integer()
	return !n.isGiven() || err == nil && value.Sign() == 0
}

// eitherField reads a field that has two names, and may be given under both if they agree.
func eitherField[T comparable](object *node, name, alias string, read func(*node) (T, error)) (T, error) {
	first, second := object.field(name), object.field(alias)
	switch {
	case !second.isGiven():
		return read(first)
	case !first.isGiven():
		return read(second)
	}
	value, firstErr := read(first)
	other, secondErr := read(second)
	if err := cmp.Or(firstErr, secondErr); err != nil || value == other {
		return value, err
	}
	return value, second.errorf("it conflicts with %s, which is another name for it", name)
}

func callData(n *node) (string, error) {
	if !n.isGiven() || n.token == "" {
		return "", nil
	}
	data, err := n.bytes()
	return string(data), err
}

func accessListFromJSON(n *node) (list []access, err error) {
	items, err := n.optionalArray()
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		account, accountErr := item.field("address").address()
		keys, keysErr := item.field("storageKeys").array()
		if err := cmp.Or(item.checkObject("address", "storageKeys"), accountErr, keysErr); err != nil {
			return nil, err
		}
		entry := access{account: account}
		for _, key := range keys {
			slot, err := key.fixedBytes(32)
			if err != nil {
				return nil, err
			}
			entry.slots = append(entry.slots, [32]byte(slot))
		}
		list = append(list, entry)
	}
	return list, nil
}
