package ethereum

import (
	"errors"
	"fmt"
	"math/big"
)

// transactionFromRLP takes exactly the bytes that are hashed for signing.
func transactionFromRLP(raw []byte) (*transaction, error) {
	t := &transaction{chainID: new(big.Int)}
	if len(raw) > 0 && raw[0] < stringOffset {
		t.kind, raw = txType(raw[0]), raw[1:]
		switch {
		case t.kind == legacy:
			return nil, errors.New("type: a legacy transaction starts with its list, not with a zero byte")
		case !t.kind.isSupported():
			return nil, fmt.Errorf("type: %w", t.kind.errUnsupported())
		}
	}
	r, err := onlyList("the transaction", raw)
	if err != nil {
		return nil, err
	}
	if t.kind != legacy {
		t.chainID = r.unsigned("chainId", chainIDBits)
	}
	t.nonce = r.unsigned("nonce", counterBits)
	if t.kind.hasTip() {
		t.tip = r.unsigned("maxPriorityFeePerGas", wordBits)
	}
	t.price, t.gas = r.unsigned(t.kind.priceName(), wordBits), r.unsigned("gas", counterBits)
	if to := r.bytes("to"); len(to) == len(address{}) {
		t.to = (*address)(to)
	} else if len(to) > 0 {
		r.fail("to", fmt.Errorf("it has %d bytes, and must have 20 or none", len(to)))
	}
	t.value, t.data = r.unsigned("value", wordBits), r.bytes("data")
	if t.kind != legacy {
		t.accessList = accessListFromRLP(r.list("accessList"))
	} else if r.more() {
		t.chainID = eip155Trailer(r)
	}
	if t.kind == setCode {
		t.authorizations = authorizationListFromRLP(r.list("authorizationList"))
	}
	if r.more() {
		r.fail("the transaction", errors.New("it has too many fields; if it is already signed, give the unsigned one"))
	}
	if r.err != nil {
		return nil, r.err
	}
	return t, t.check()
}

func eip155Trailer(r *rlpReader) (chainID *big.Int) {
	chainID = r.unsigned("chainId", chainIDBits)
	for _, name := range []string{"r", "s"} {
		if r.unsigned(name, wordBits).Sign() != 0 {
			r.fail(name, errAlreadySigned)
		}
	}
	if chainID.Sign() == 0 {
		r.fail("chainId", errors.New("it is 0; a transaction for no chain ends after its data"))
	}
	return chainID
}

func accessListFromRLP(r *rlpReader) (list []access) {
	for r.more() {
		name := fmt.Sprintf("accessList[%d]", len(list))
		fields := r.list(name)
		entry := access{account: address(fields.fixedBytes(name+".address", len(address{})))}
		for slots := fields.list(name + ".storageKeys"); slots.more(); {
			entry.slots = append(entry.slots, [32]byte(slots.fixedBytes(name+".storageKeys", 32)))
		}
		if fields.more() {
			r.fail(name, errors.New("it has more than an address and storage keys"))
		}
		list = append(list, entry)
	}
	return list
}
