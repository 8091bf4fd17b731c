package erc7730_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tutti/tutti/payload"
)

// The domain and its hash are those of the example in EIP-712.
const (
	mailContract  = "0xCcCCccccCCCCcCCCCCCcCcCccCcCCCcCcccccccC"
	mailSeparator = "0xf2cee375fa42b42143804025fc449deafd50cc031ca257e0b194a650a912090f"
	mailType      = "Mail(Person to,string text)Person(address wallet)"
	mailTypes     = `"primaryType": "Mail", "types": {
		"EIP712Domain": [{"name": "name", "type": "string"}, {"name": "version", "type": "string"}, {"name": "chainId", "type": "uint256"}, {"name": "verifyingContract", "type": "address"}],
		"Person": [{"name": "wallet", "type": "address"}], "Mail": [{"name": "to", "type": "Person"}, {"name": "text", "type": "string"}]}`
	mail = `{` + mailTypes + `, "message": {"to": {"wallet": "` + stranger + `"}, "text": "Hello"},
		"domain": {"name": "Ether Mail", "version": "1", "chainId": 1, "verifyingContract": "` + mailContract + `"}}`
	mailDeployments = `"deployments": [{"chainId": 1, "address": "` + mailContract + `"}]`
)

func mailDescriptor(constraints, key string) string {
	return `{"context": {"eip712": {` + constraints + `}},` + formats(key, `{"path": "to.wallet"}`) + `}`
}

func TestACallMustMatchChainAddressAndSelector(t *testing.T) {
	registry, call := sound(t, "d.json", descriptorOf("f()", "")), callOf(t, "f()")
	if _, shown := describe(registry, mainnet, call); !shown {
		t.Fatal("the call itself is not shown")
	}
	for _, chain := range []string{"eip155:10", "eip155", "eip155:", "1", "solana", ""} {
		if got, shown := describe(registry, chain, call); shown || got != "" {
			t.Errorf("on %q: %s", chain, got)
		}
	}
	for _, other := range []payload.Invocation{{Contract: stranger, Data: call.Data}, {Data: call.Data}, {Contract: contract, Data: call.Data[:3]}, callOf(t, "g()")} {
		if got, shown := describe(registry, mainnet, other); shown || got != "" {
			t.Errorf("%+v: %s", other, got)
		}
	}
}

func TestTypedDataMustMatchItsDomainAndType(t *testing.T) {
	const name, version, chain, address, member = `"Ether Mail"`, `"version": "1"`, `"chainId": 1`, mailContract, `"text"`
	changes := map[string]string{name: `"Other"`, version: `"version": "01"`, chain: `"chainId": 10`, address: stranger, member: `"words"`}
	for _, c := range []struct{ constraints, key, free string }{
		{mailDeployments, mailType, name + version},
		{mailDeployments + `, "domain": {"name": "Ether Mail", "version": "1"}`, mailType, ""},
		{`"domain": {"chainId": 1, "verifyingContract": "` + strings.ToLower(mailContract) + `"}`, mailType, name + version},
		{`"domainSeparator": "` + mailSeparator + `"`, mailType, ""},
		{mailDeployments + `, "domainSeparator": "` + mailSeparator + `"`, mailType, ""},
		{mailDeployments + `, "schemas": ["https://example.com/x.json", {` + mailTypes + `}]`, "Mail", name + version},
	} {
		registry := sound(t, "d.json", mailDescriptor(c.constraints, c.key))
		render := func(message string) string {
			chain, call := invocationIn(t, []byte(message))
			got, _ := describe(registry, chain, call)
			return got
		}
		if got := render(mail); got != "to.wallet="+stranger {
			t.Errorf("%s: %s", c.constraints, got)
		}
		for from, to := range changes {
			if got := render(strings.ReplaceAll(mail, from, to)); (got != "") != strings.Contains(c.free, from) {
				t.Errorf("%s, with %s: got %q", c.constraints, to, got)
			}
		}
	}
}

func TestOnlyTheSignedDomainBinds(t *testing.T) {
	registry := sound(t, "d.json", mailDescriptor(deployments, mailType))
	_, call := invocationIn(t, []byte(mail))
	call.Contract = contract
	if got, shown := describe(registry, mainnet, call); shown {
		t.Error(got)
	}
}

func TestKeysOfVersion1(t *testing.T) {
	const signature = "f((uint8,uint8)[],uint8)"
	const withABI = `{"$schema": "erc7730-v1.schema.json", "context": {"contract": {` + deployments + `, "abi": [{"type": "event", "name": "f"},
		{"type": "function", "name": "f", "inputs": [
			{"name": "a", "type": "tuple[]", "components": [{"name": "x", "type": "uint8"}, {"name": "y", "type": "uint8"}]}, {"name": "b", "type": "uint8"}]}]}},
		"display": {"formats": {%q: {"fields": [{"path": "a.[].y"}, {"path": "b"}], "required": ["a.[].y"], "excluded": ["b"]}}}}`
	call := callOf(t, signature, list{list{1, 2}}, 3)
	for _, key := range []string{signature, fmt.Sprintf("0x%X", call.Data[:4]), "f((uint8 x, uint8 y)[] a, uint8 b)"} {
		if got, _ := describe(sound(t, "d.json", fmt.Sprintf(withABI, key)), mainnet, call); got != "a.[].y=2" {
			t.Errorf("%s: %s", key, got)
		}
	}
}

func TestDescriptorsThatDisagree(t *testing.T) {
	first, second := descriptorOf("f(uint8 a)", `{"path": "a"}`), descriptorOf("f(uint8 a)", `{"path": "a", "format": "amount"}`)
	const want = "a.json and b.json disagree about f"
	call := callOf(t, "f(uint8)", 1)
	registry := load(t, folderOf("a.json", first, "b.json", second, "c.json", descriptorOf("g()", "")))
	if got, shown := describe(registry, mainnet, call); shown || !strings.HasPrefix(got, want) || !strings.HasPrefix(fmt.Sprint(registry.Problems()), "["+want) {
		t.Errorf("got %s, and %v", got, registry.Problems())
	}
	if _, shown := describe(registry, mainnet, callOf(t, "g()")); !shown {
		t.Error("another function is not shown")
	}
	for name, other := range map[string]string{"a copy": first, "another contract": strings.ReplaceAll(second, contract, stranger)} {
		if got, _ := describe(sound(t, "a.json", first, "b.json", other), mainnet, call); got != "a=1" {
			t.Errorf("with %s: %s", name, got)
		}
	}
	refined := sound(t, "a.json", first, "b.json", `{"includes": "a.json",`+formats("f(uint8 a)", `{"path": "a", "label": "Refined"}`)+`}`)
	if got, _ := describe(refined, mainnet, call); got != "Refined=1" {
		t.Errorf("the including file does not have the last word: %s", got)
	}
}

func TestADelegatecallIsNotTheContractsOwnCall(t *testing.T) {
	call := callOf(t, "f()")
	call.Delegated = true
	if got, shown := describe(sound(t, "d.json", descriptorOf("f()", "")), mainnet, call); shown {
		t.Errorf("it is shown: %s", got)
	}
}
