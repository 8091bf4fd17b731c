package contracts

import (
	"errors"
	"math/big"
	"slices"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/internal/eth/abi"
	"github.com/tutti/tutti/payload"
)

// callOnly has the deployments of Safe's MultiSendCallOnly. Each address commits to its code,
// so on any chain it holds that code or none. The value says that it reads address zero as the Safe.
var callOnly = map[string]bool{
	"0x40A2aCCbd92BCA938b02010E17A5b8929b49130D": false, // 1.3.0
	"0xA1dabEF33b3B82c7814B6D82A79e50F4AC44102B": false, // 1.3.0, for chains that require EIP-155
	"0xf220D3b4DFb23C4ade8C88E526C1353AbAcbC38F": false, // 1.3.0, for ZKsync
	"0x9641d764fc13c8B624c04430C7356C1C7C8102e2": false, // 1.4.1
	"0x0408EF011960d02349d50286D20531229BCef773": false, // 1.4.1, for ZKsync
	"0xA83c336B20401Af773B6219BA5027174338D1836": true,  // 1.5.0
}

const multicall3Address = "0xcA11bde05977b3631167028862bE2a173976CA11"

func multiSend() *standard {
	return &standard{name: "Safe's MultiSend", guard: AllowDelegatecall, calls: []form{{
		text: "multiSend(bytes transactions)", isPayable: true,
		read: func(u *use, args abi.Value) error {
			calls, err := u.unpack(args.Field("transactions").Bytes)
			switch _, isKnown := callOnly[u.contract.String()]; {
			case err != nil:
				return err
			case u.isDelegated:
				return u.inner(calls...)
			default:
				return u.forward(calls, isKnown)
			}
		},
	}}}
}

// unpack reads each call's operation, target, value, length and data, which follow one another unpadded.
func (u *use) unpack(packed []byte) (calls []call, err error) {
	const targetAt, valueAt, lengthAt, dataAt = 1, 21, 53, 85
	self := &u.contract
	if u.isDelegated {
		self = u.sender
	}
	zeroIsSelf, isKnown := callOnly[u.contract.String()]
	for len(packed) > 0 {
		if len(packed) < dataAt {
			return nil, errors.New("its last call is cut short")
		}
		length := new(big.Int).SetBytes(packed[lengthAt:dataAt])
		if !length.IsInt64() || length.Int64() > int64(len(packed)-dataAt) {
			return nil, errors.New("the data of its last call is cut short")
		}
		end := dataAt + int(length.Int64())
		c := call{sender: self, payer: self, contract: eth.Address(packed[targetAt:valueAt]), value: new(big.Int).SetBytes(packed[valueAt:lengthAt]), data: packed[dataAt:end:end]}
		if c.isDelegated, err = isDelegatecall(packed[0]); err != nil {
			return nil, err
		}
		if c.contract.IsZero() && (zeroIsSelf || !isKnown && len(c.data) > 0) {
			c.contract = *self
		}
		calls, packed = append(calls, c), packed[end:]
	}
	return calls, nil
}

// readDelegatecall is for code that runs as the Safe. The value plays no part in that.
func (u *use) readDelegatecall() {
	u.value, u.invocation().Value = new(big.Int), nil
	f := formOfCall(u.data)
	isBatch := f != nil && f.function.Name == "multiSend"
	if _, isKnown := callOnly[u.contract.String()]; isKnown && isBatch {
		if u.attempt(f) == nil {
			return
		}
		isBatch = false
	}
	u.heading("a DELEGATECALL to %s, whose code runs as the Safe itself", u.name(u.contract))
	u.require(AllowDelegatecall, "this is a DELEGATECALL: the code at %s runs as the Safe %s, and can take all that it holds and replace its owners, whatever the data looks like",
		u.name(u.contract), u.senderName())
	u.add(payload.Effect{Action: payload.Call, To: u.contract.String()})
	u.invocation().Delegated = true
	if isBatch {
		args, err := f.function.Decode(u.data)
		before := u.report.Summary
		if u.line("data", "if that code is a MultiSend, it makes the calls below"); err == nil && f.read(u, args) == nil {
			return
		}
		u.report.Summary = before
	}
	u.showData()
}

func multicall() *standard {
	const plain, tolerant = "(address target, bytes callData)[] calls)", "(address target, bool allowFailure, "
	s := &standard{name: "a batch of calls (multicall)"}
	for _, first := range []string{"", "uint256 deadline, ", "bytes32 previousBlockhash, "} {
		s.calls = append(s.calls, form{text: "multicall(" + first + "bytes[] data)", read: readMulticall, isPayable: true})
	}
	for _, text := range []string{
		"aggregate(" + plain, "blockAndAggregate(" + plain,
		"tryAggregate(bool requireSuccess, " + plain, "tryBlockAndAggregate(bool requireSuccess, " + plain,
		"aggregate3(" + tolerant + "bytes callData)[] calls)", "aggregate3Value(" + tolerant + "uint256 value, bytes callData)[] calls)",
	} {
		s.calls = append(s.calls, form{text: text, read: readAggregate, isPayable: true})
	}
	return s
}

// readMulticall is for a contract that runs several of its own functions for the same sender.
func readMulticall(u *use, args abi.Value) error {
	u.payAnyValue()
	var calls []call
	for _, data := range args.Field("data").Items {
		if len(data.Bytes) == 0 {
			return errors.New("one of its calls is empty")
		}
		c := call{sender: u.sender, payer: u.payer, contract: u.contract, value: new(big.Int), data: data.Bytes}
		if u.value.Sign() > 0 {
			c.outerValue = u.value
		}
		calls = append(calls, c)
	}
	return u.inner(calls...)
}

// readAggregate is for Multicall3, which is itself the sender of its calls.
func readAggregate(u *use, args abi.Value) error {
	items := args.Field("calls").Items
	var calls []call
	for _, item := range items {
		calls = append(calls, call{
			sender: &u.contract, payer: &u.contract,
			contract: item.Field("target").Address(), value: item.Field("value").Int(), data: item.Field("callData").Bytes,
		})
	}
	keepsCoin := slices.ContainsFunc(items, func(item abi.Value) bool { return item.Field("allowFailure").Bool() && item.Field("value").Bool() })
	if keepsCoin {
		u.warn("a call that pays may fail alone, and its coin then stays in %s", u.name(u.contract))
	}
	return u.forward(calls, u.contract.String() == multicall3Address && !keepsCoin)
}

// forward counts the coin as paid straight to the calls' targets, if the contract is sure to pass it all on.
// Coin that goes with data may buy something, and that belongs to the contract.
func (u *use) forward(calls []call, isSure bool) error {
	total, buys := new(big.Int), false
	for _, c := range calls {
		total.Add(total, c.value)
		buys = buys || c.value.Sign() > 0 && len(c.data) > 0
	}
	if buys {
		u.warn("its calls are made by %s, so whatever their coin buys for the caller stays there, where anyone may be able to take it", u.name(u.contract))
	}
	if !isSure || buys || total.Cmp(u.value) != 0 {
		u.payAnyValue()
		return u.inner(calls...)
	}
	for i := range calls {
		calls[i].payer = u.payer
	}
	return u.inner(calls...)
}
