package ethereum

import (
	"errors"
	"fmt"
)

// authorizationFromRLP takes what follows the magic byte in the bytes that are hashed for signing.
func authorizationFromRLP(raw []byte) (*authorization, error) {
	r, err := onlyList("the authorization", raw)
	if err != nil {
		return nil, err
	}
	a := takeAuthorization(r, "")
	if r.more() {
		r.fail("the authorization", errors.New("it has more than a chain id, an address and a nonce; if it is already signed, put it in a transaction"))
	}
	return &a, r.err
}

func takeAuthorization(r *rlpReader, prefix string) (a authorization) {
	a.chainID = r.unsigned(prefix+"chainId", wordBits)
	a.delegate = address(r.fixedBytes(prefix+"address", len(address{})))
	a.nonce = r.unsigned(prefix+"nonce", counterBits)
	return a
}

func authorizationListFromRLP(r *rlpReader) (list []signedAuthorization) {
	for r.more() {
		name := fmt.Sprintf("authorizationList[%d]", len(list))
		fields := r.list(name)
		a := takeAuthorization(fields, name+".")
		yParity, sigR, sigS := fields.unsigned(name+".yParity", 8), fields.unsigned(name+".r", wordBits), fields.unsigned(name+".s", wordBits)
		if fields.more() {
			r.fail(name, errors.New("it has more than six fields"))
		}
		if r.err == nil {
			list = append(list, signedAuthorization{a, newEntrySignature(byte(yParity.Uint64()), sigR, sigS)})
		}
	}
	return list
}

func (t *transaction) encodeAuthorizations() []byte {
	var entries [][]byte
	for _, entry := range t.authorizations {
		yParity, r, s := entry.numbers()
		entries = append(entries, entry.encode(rlpInteger(yParity), rlpInteger(r), rlpInteger(s)))
	}
	return rlpList(entries...)
}
