package ethereum

import (
	"cmp"
	"slices"

	"github.com/tutti/tutti/signature/ecdsa"
)

var (
	authorizationFields = []string{"chainId", "address", "contractAddress", "nonce"}
	signatureFields     = []string{"yParity", "v", "r", "s"}
)

// isAuthorization leaves to a transaction whatever has a recipient or gas, so that a misnamed field is reported as such.
func isAuthorization(object *node) bool {
	return (object.has("address") || object.has("contractAddress")) && !slices.ContainsFunc([]string{"to", "gas", "gasLimit"}, object.has)
}

func authorizationFromJSON(object *node) (*authorization, error) {
	if object.field("r").isGiven() || object.field("signature").isGiven() {
		return nil, object.errorf("the authorization is already signed; put it in a transaction's authorizationList")
	}
	a, err := readAuthorization(object)
	return &a, cmp.Or(object.checkObject(append([]string{"from"}, authorizationFields...)...), err)
}

// readAuthorization has no defaults: ethers takes a missing chain id for 0, which is every chain.
func readAuthorization(object *node) (authorization, error) {
	chainID, chainErr := object.field("chainId").unsigned(wordBits)
	nonce, nonceErr := object.field("nonce").unsigned(counterBits)
	delegate, delegateErr := eitherField(object, "address", "contractAddress", (*node).address)
	return authorization{chainID: chainID, nonce: nonce, delegate: delegate}, cmp.Or(chainErr, delegateErr, nonceErr)
}

func authorizationListFromJSON(n *node) (list []signedAuthorization, err error) {
	items, err := n.optionalArray()
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		a, fieldsErr := readAuthorization(item)
		signature, signatureErr := entrySignatureFromJSON(item)
		known := slices.Concat(authorizationFields, signatureFields, []string{"signature"})
		if err := cmp.Or(item.checkObject(known...), fieldsErr, signatureErr); err != nil {
			return nil, err
		}
		list = append(list, signedAuthorization{a, signature})
	}
	return list, nil
}

// entrySignatureFromJSON reads the entry's own fields, as nodes and viem write them, or ethers' "signature", or both if they agree.
func entrySignatureFromJSON(entry *node) (entrySignature, error) {
	nested := entry.field("signature")
	isFlat := slices.ContainsFunc(signatureFields, func(name string) bool { return entry.field(name).isGiven() })
	switch {
	case !isFlat && !nested.isGiven():
		return entrySignature{}, entry.errorf("it has no signature; sign it first, as a payload of its own")
	case !nested.isGiven():
		return splitSignature(entry)
	}
	signature, err := ethersSignature(nested)
	if err != nil || !isFlat {
		return signature, err
	}
	flat, err := splitSignature(entry)
	if err == nil && flat != signature {
		err = nested.errorf("it conflicts with yParity, r and s")
	}
	return flat, err
}

func ethersSignature(n *node) (e entrySignature, err error) {
	if n.fields != nil {
		e, err = splitSignature(n)
		return e, cmp.Or(n.checkObject(append([]string{"_type", "networkV"}, signatureFields...)...), err)
	}
	raw, err := n.fixedBytes(len(e.rs) + 1)
	if err != nil {
		return e, err
	}
	e.rs = ecdsa.Signature(raw)
	e.yParity, err = parityOf(n, raw[len(e.rs)])
	return e, err
}

func splitSignature(n *node) (entrySignature, error) {
	r, rErr := n.field("r").unsigned(wordBits)
	s, sErr := n.field("s").unsigned(wordBits)
	yParity, parityErr := eitherField(n, "yParity", "v", func(n *node) (byte, error) {
		v, err := n.unsigned(8)
		if err != nil {
			return 0, err
		}
		return parityOf(n, byte(v.Uint64()))
	})
	if err := cmp.Or(rErr, sErr, parityErr); err != nil {
		return entrySignature{}, err
	}
	return newEntrySignature(yParity, r, s), nil
}

// parityOf refuses the other values, which each library encodes in another way.
func parityOf(n *node, v byte) (byte, error) {
	if v > 1 && v != 27 && v != 28 {
		return 0, n.errorf("the parity is %d, and must be 0 or 1, or 27 or 28", v)
	}
	return v % 27, nil
}
