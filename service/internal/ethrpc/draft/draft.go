// Package draft reads a transaction as a tool asks for it, and fills in its gas and fees.
// Whether the result may be signed is for payload/ethereum to say.
package draft

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	strictjson "github.com/go-json-experiment/json"

	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
)

// A Transaction has nil for what the tool has left out. Its methods change only their own copy.
type Transaction struct {
	From, To, Data        string
	Type, ChainID, Nonce  *jsonrpc.Quantity
	Value, Gas            *jsonrpc.Quantity
	GasPrice, MaxFee, Tip *jsonrpc.Quantity
	Authorizations        []Authorization
	// others are passed on as they came.
	others map[string]json.RawMessage
}

// fields gives each field its name in JSON.
func (t *Transaction) fields() map[string]any {
	return map[string]any{
		"from": &t.From, "to": &t.To, "data": &t.Data, "type": &t.Type, "chainId": &t.ChainID, "nonce": &t.Nonce, "value": &t.Value,
		"gas": &t.Gas, "gasPrice": &t.GasPrice, "maxFeePerGas": &t.MaxFee, "maxPriorityFeePerGas": &t.Tip, "authorizationList": &t.Authorizations,
	}
}

// typeNames are viem's, by number.
var typeNames = []string{`"legacy"`, `"eip2930"`, `"eip1559"`, `"eip4844"`, `"eip7702"`}

// Parse takes a null for no field, as geth does.
func Parse(object []byte) (t Transaction, _ error) {
	if err := strictjson.Unmarshal(object, &t.others); err != nil || t.others == nil {
		return t, jsonrpc.Errorf(jsonrpc.CodeParams, "a transaction is an object that has each field once")
	}
	maps.DeleteFunc(t.others, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	if number := slices.Index(typeNames, string(t.others["type"])); number >= 0 {
		t.others["type"] = []byte(strconv.Itoa(number))
	}
	if string(t.others["to"]) == `""` {
		return t, jsonrpc.Errorf(jsonrpc.CodeParams, "to: it is empty; leave it out to create a contract")
	}
	var input string
	var gasLimit *jsonrpc.Quantity
	fields := t.fields()
	fields["input"], fields["gasLimit"] = &input, &gasLimit
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if value := t.others[name]; value != nil {
			if err := strictjson.Unmarshal(value, fields[name], strictjson.RejectUnknownMembers(true)); err != nil {
				return t, jsonrpc.Errorf(jsonrpc.CodeParams, "%s: %.300s", name, explain(err))
			}
			delete(t.others, name)
		}
	}
	switch {
	case t.From == "":
		return t, jsonrpc.Errorf(jsonrpc.CodeParams, "from: it is missing")
	case t.Data != "" && input != "" && !strings.EqualFold(t.Data, input):
		return t, jsonrpc.Errorf(jsonrpc.CodeParams, "input: it conflicts with data, which is another name for it")
	case t.Gas != nil && gasLimit != nil && t.Gas.Int().Cmp(gasLimit.Int()) != 0:
		return t, jsonrpc.Errorf(jsonrpc.CodeParams, "gasLimit: it conflicts with gas, which is another name for it")
	case t.Nonce.Int().BitLen() > 63:
		return t, jsonrpc.Errorf(jsonrpc.CodeParams, "nonce: it must be below 2^63")
	case len(t.Authorizations) > maxAuthorizations:
		return t, jsonrpc.Errorf(jsonrpc.CodeParams, "authorizationList: it may have %d entries", maxAuthorizations)
	case slices.ContainsFunc(t.Authorizations, func(a Authorization) bool { return a.Signature != "" && !a.isSigned() }):
		return t, jsonrpc.Errorf(jsonrpc.CodeParams, "authorizationList: give a signature as yParity, r and s")
	}
	t.Data, t.Gas = strings.ToLower(cmp.Or(t.Data, input)), cmp.Or(t.Gas, gasLimit)
	if len(t.Authorizations) == 0 {
		t.Authorizations = nil
	}
	return t, nil
}

func explain(err error) string {
	if own, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return own.Message
	}
	if mistake, ok := errors.AsType[*strictjson.SemanticError](err); ok && errors.Is(err, strictjson.ErrUnknownName) {
		return "unknown field " + mistake.JSONPointer.LastToken()
	}
	return "it has the wrong type of value"
}

// JSON is the same for equal transactions.
func (t Transaction) JSON() json.RawMessage {
	object := maps.Clone(t.others)
	if object == nil {
		object = map[string]json.RawMessage{}
	}
	for name, field := range t.fields() {
		if value, _ := json.Marshal(field); string(value) != "null" && string(value) != `""` {
			object[name] = value
		}
	}
	text, _ := json.Marshal(object) // all of it has been JSON
	return text
}

// Fingerprint covers what the transaction does. It leaves out what tools work out
// anew for each try: the nonce, the gas, the fees, the access list and signatures.
func (t Transaction) Fingerprint() [32]byte {
	parts := []string{t.From, t.To, t.Value.Int().String(), strings.TrimPrefix(t.Data, "0x")}
	for _, entry := range t.Authorizations {
		parts = append(parts, entry.Address, entry.signerOr(t.From))
	}
	text, _ := json.Marshal(parts)
	return sha256.Sum256([]byte(strings.ToLower(string(text))))
}

// Price is the most that a unit of gas may cost.
func (t Transaction) Price() *big.Int { return cmp.Or(t.MaxFee, t.GasPrice).Int() }

// Cost is what the account must hold.
func (t Transaction) Cost() *big.Int {
	fee := new(big.Int).Mul(t.Gas.Int(), t.Price())
	return fee.Add(fee, t.Value.Int())
}
