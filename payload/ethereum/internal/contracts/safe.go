package contracts

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/internal/eth/abi"
	"github.com/tutti/tutti/payload"
)

// The overrides of what can take over or drain a Safe.
const (
	AllowDelegatecall = "delegatecall"
	AllowSafeChange   = "safe-change"
	AllowSafeRefund   = "safe-refund"
)

func safe() *standard {
	const (
		operation = "(address to, uint256 value, bytes data, uint8 operation"
		members   = "SafeTx(address to,uint256 value,bytes data,uint8 operation,uint256 safeTxGas,uint256 %s," +
			"uint256 gasPrice,address gasToken,address refundReceiver,uint256 nonce)"
	)
	return &standard{
		name: "a Safe", guard: AllowDelegatecall,
		calls: []form{
			{
				text: "execTransaction" + operation + ", uint256 safeTxGas, uint256 baseGas, uint256 gasPrice, address gasToken, address refundReceiver, bytes signatures)",
				read: readExecution, isPayable: true,
			},
			{text: "execTransactionFromModule" + operation + ")", read: readOperation},
			{text: "execTransactionFromModuleReturnData" + operation + ")", read: readOperation},
			{text: "approveHash(bytes32 hashToApprove)", read: readBlindApproval},
		},
		types: []form{
			{text: fmt.Sprintf(members, "baseGas"), read: readSafeTx},
			{text: fmt.Sprintf(members, "dataGas"), read: readSafeTx, isOutdated: true}, // before version 1.0
			{text: "SafeMessage(bytes message)", read: readBlindApproval},
		},
	}
}

// readSafeTx gives the hashes that Safe's own app and hardware wallets show.
func readSafeTx(u *use, message abi.Value) error {
	u.line("nonce", "%s", message.Field("nonce"))
	u.line("domain hash", "0x%x", u.typed.DomainHash)
	u.line("message hash", "0x%x", u.typed.MessageHash)
	u.line("safeTxHash", "0x%x", eth.Keccak([]byte{0x19, 0x01}, u.typed.DomainHash[:], u.typed.MessageHash[:]))
	u.readRefund(message)
	return readOperation(u, message)
}

// readBlindApproval is for a hash that an owner approves, or that a Safe signs, perhaps as the owner of another.
func readBlindApproval(u *use, args abi.Value) error {
	if u.typed == nil {
		u.line("approves", "whatever has the hash %s", args.Items[0])
	}
	u.require(AllowDelegatecall, "this signs for the Safe %s BLIND: it can stand for any permit or transaction, even a delegatecall", u.name(u.contract))
	u.add(payload.Effect{Action: payload.Call, To: u.contract.String()})
	return nil
}

func readExecution(u *use, args abi.Value) error {
	u.payAnyValue()
	u.note("a safeTxHash covers the Safe's nonce, which is not in the call, so only typed data can show it")
	u.readRefund(args)
	return readOperation(u, args)
}

func readOperation(u *use, args abi.Value) error {
	isDelegated, err := isDelegatecall(args.Field("operation").Word[abi.WordSize-1])
	if err != nil {
		return err
	}
	return u.inner(call{
		sender: &u.contract, payer: &u.contract, isDelegated: isDelegated,
		contract: args.Field("to").Address(), value: args.Field("value").Int(), data: args.Field("data").Bytes,
	})
}

func isDelegatecall(operation byte) (bool, error) {
	if operation > 1 {
		return false, errors.New("an operation is neither a call nor a delegatecall")
	}
	return operation == 1, nil
}

// readRefund has no amount: that is the price times all gas, of which the transaction bounds only a part.
func (u *use) readRefund(args abi.Value) {
	if args.Field("gasPrice").Int().Sign() == 0 {
		return
	}
	effect := payload.Effect{Action: payload.Transfer, Owner: u.ownerText(&u.contract)}
	price, receiver := u.report.Coins(args.Field("gasPrice").Int()), "whoever sends the transaction"
	if token := args.Field("gasToken").Address(); !token.IsZero() {
		effect.Asset, price = token.String(), u.tokens(args.Field("gasPrice").Int(), token)
	}
	if to := args.Field("refundReceiver").Address(); !to.IsZero() {
		effect.To, receiver = to.String(), u.name(to)
	}
	u.add(effect)
	const baseGas = 5 // by position, since its name has changed
	u.line("refunds", "%s for each unit of gas that is used, and for %s units more, to %s", price, args.Items[baseGas], receiver)
	u.require(AllowSafeRefund, "the Safe pays a GAS REFUND to %s, at a price that the requester has chosen, which can empty it", receiver)
}

// safeSettings are what a Safe calls on itself. The words of each take its arguments in order.
func safeSettings() *standard {
	s := &standard{name: "a Safe's settings", guard: AllowSafeChange}
	for _, setting := range []struct{ signature, what, words string }{
		{"addOwnerWithThreshold(address owner, uint256 threshold)", "OWNERS", "adds the owner %s, and then needs %s of the owners"},
		{"removeOwner(address prevOwner, address owner, uint256 threshold)", "OWNERS", "removes the owner %[2]s, and then needs %[3]s of the owners"},
		{"swapOwner(address prevOwner, address oldOwner, address newOwner)", "OWNERS", "replaces the owner %[2]s with %[3]s"},
		{"changeThreshold(uint256 threshold)", "THRESHOLD of owners", "then needs %s of the owners"},
		{"enableModule(address module)", "MODULES", "lets the module %s do anything, with no owner's signature"},
		{"disableModule(address prevModule, address module)", "MODULES", "removes the module %[2]s"},
		{"setGuard(address guard)", "GUARD", "takes %s as the guard that can block any transaction, where zero is none"},
		{"setModuleGuard(address guard)", "GUARD", "takes %s as the guard of its modules, where zero is none"},
		{"setFallbackHandler(address handler)", "FALLBACK HANDLER", "lets %s answer for it, also on which signatures are valid"},
		{"changeMasterCopy(address masterCopy)", "CODE", "runs the code at %s from then on"},
	} {
		s.calls = append(s.calls, form{text: setting.signature, read: func(u *use, args abi.Value) error {
			var values []any
			for _, arg := range args.Items {
				if values = append(values, arg.String()); arg.Type.Kind == abi.Address {
					values[len(values)-1] = u.name(arg.Address())
				}
			}
			words := fmt.Sprintf(setting.words, values...)
			u.line("changes", "the Safe's %s: it %s", strings.ToLower(setting.what), words)
			u.require(AllowSafeChange, "this changes the %s of the Safe %s, and so who controls all that it holds: it %s", setting.what, u.name(u.contract), words)
			u.add(payload.Effect{Action: payload.Call, To: u.contract.String()})
			return nil
		}})
	}
	return s
}
