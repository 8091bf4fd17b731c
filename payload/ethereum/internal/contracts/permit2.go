package contracts

import (
	"errors"
	"math/big"
	"slices"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/internal/eth/abi"
	"github.com/tutti/tutti/payload/ethereum/internal/report"
)

const (
	permit2Address   = "0x000000000022D473030F116dDEE9F6B43aC78BA3"
	tokenPermissions = "TokenPermissions(address token,uint256 amount)"
)

func permit2() *standard {
	const (
		details     = "(address token, uint160 amount, uint48 expiration, uint48 nonce)"
		detailsType = "address spender,uint256 sigDeadline)PermitDetails(address token,uint160 amount,uint48 expiration,uint48 nonce)"
		transfer    = "(address from, address to, uint160 amount, address token)"
		terms       = " permitted,address spender,uint256 nonce,uint256 deadline"
	)
	s := &standard{
		name: "Permit2",
		calls: []form{
			{text: "approve(address token, address spender, uint160 amount, uint48 expiration)", read: func(u *use, args abi.Value) error {
				u.allow(u.sender, args.Field("spender").Address(), args)
				return nil
			}},
			{text: "permit(address owner, (" + details + " details, address spender, uint256 sigDeadline) permit, bytes signature)", read: readAllowanceCall},
			{text: "permit(address owner, (" + details + "[] details, address spender, uint256 sigDeadline) permit, bytes signature)", read: readAllowanceCall},
			{text: "transferFrom" + transfer, read: readAllowedTransfers},
			{text: "transferFrom(" + transfer + "[] transferDetails)", read: func(u *use, args abi.Value) error {
				return readAllowedTransfers(u, args.Field("transferDetails"))
			}},
			{text: "lockdown((address token, address spender)[] approvals)", read: readLockdown},
			{text: "invalidateNonces(address token, address spender, uint48 newNonce)", read: readInvalidation},
			{text: "invalidateUnorderedNonces(uint256 wordPos, uint256 mask)", read: readInvalidation},
		},
		types: []form{
			{text: "PermitSingle(PermitDetails details," + detailsType, read: readAllowancePermit},
			{text: "PermitBatch(PermitDetails[] details," + detailsType, read: readAllowancePermit},
			{text: "PermitTransferFrom(TokenPermissions" + terms + ")" + tokenPermissions, read: readTransferPermit},
			{text: "PermitBatchTransferFrom(TokenPermissions[]" + terms + ")" + tokenPermissions, read: readTransferPermit},
			{text: "PermitWitnessTransferFrom(TokenPermissions" + terms + ",", read: readTransferPermit},
			{text: "PermitBatchWitnessTransferFrom(TokenPermissions[]" + terms + ",", read: readTransferPermit},
		},
	}
	for _, many := range []string{"", "[]"} {
		start := "(((address token, uint256 amount)" + many + " permitted, uint256 nonce, uint256 deadline) permit, " +
			"(address to, uint256 requestedAmount)" + many + " transferDetails, address owner, "
		s.calls = append(s.calls,
			form{text: "permitTransferFrom" + start + "bytes signature)", read: readPermittedTransfers},
			form{text: "permitWitnessTransferFrom" + start + "bytes32 witness, string witnessTypeString, bytes signature)", read: readPermittedTransfers})
	}
	for _, forms := range [][]form{s.calls, s.types} {
		for i, f := range forms {
			forms[i].read = func(u *use, args abi.Value) error {
				if u.contract.String() != permit2Address {
					u.warn("%s is not at Permit2's usual address, %s, so it may do something else", u.name(u.contract), permit2Address)
				}
				return f.read(u, args)
			}
		}
	}
	return s
}

// each lets one reader serve a form and its batch.
func each(v abi.Value) []abi.Value {
	if v.Type.Kind == abi.Array {
		return v.Items
	}
	return []abi.Value{v}
}

func (u *use) allow(owner *eth.Address, spender eth.Address, details abi.Value) {
	until := ", only in the block that records it"
	if expiration := details.Field("expiration").Int(); expiration.Sign() != 0 {
		until = ", until " + report.Time(expiration)
	}
	u.permit(movement{owner: owner, token: details.Field("token").Address(), to: spender, amount: details.Field("amount").Int()}, until)
}

func (u *use) allowAll(owner *eth.Address, permit abi.Value) {
	for _, details := range each(permit.Field("details")) {
		u.allow(owner, permit.Field("spender").Address(), details)
	}
	u.deadline(permit.Field("sigDeadline").Int())
}

func readAllowancePermit(u *use, message abi.Value) error {
	u.allowAll(u.sender, message)
	return nil
}

func readAllowanceCall(u *use, args abi.Value) error {
	u.allowAll(addressAt(args, "owner"), args.Field("permit"))
	return nil
}

func readAllowedTransfers(u *use, transfers abi.Value) error {
	for _, t := range each(transfers) {
		u.transfer(movement{owner: addressAt(t, "from"), token: t.Field("token").Address(), to: t.Field("to").Address(), amount: t.Field("amount").Int()})
	}
	return nil
}

func readLockdown(u *use, args abi.Value) error {
	for _, pair := range args.Field("approvals").Items {
		u.approve(movement{owner: u.sender, token: pair.Field("token").Address(), to: pair.Field("spender").Address(), amount: new(big.Int)}, "")
	}
	return nil
}

func readInvalidation(u *use, args abi.Value) error {
	u.line("cancels", "permits that are signed and not yet used: %s", args)
	return nil
}

// readTransferPermit gives an approval, since the spender chooses the recipient.
func readTransferPermit(u *use, message abi.Value) error {
	for _, p := range each(message.Field("permitted")) {
		u.permit(movement{owner: u.sender, token: p.Field("token").Address(), to: message.Field("spender").Address(), amount: p.Field("amount").Int()}, ", once")
	}
	u.deadline(message.Field("deadline").Int())
	if len(message.Items) > 4 {
		u.note("the further values are terms for the spender, such as what it gives in return and to whom; Permit2 does not enforce them")
	}
	return nil
}

func readPermittedTransfers(u *use, args abi.Value) error {
	permitted, transfers := each(args.Field("permit").Field("permitted")), each(args.Field("transferDetails"))
	if !slices.EqualFunc(permitted, transfers, func(p, t abi.Value) bool { return t.Field("requestedAmount").Int().Cmp(p.Field("amount").Int()) <= 0 }) {
		return errors.New("its transfers are not those that its permit allows")
	}
	for i, t := range transfers {
		u.transfer(movement{owner: addressAt(args, "owner"), token: permitted[i].Field("token").Address(), to: t.Field("to").Address(), amount: t.Field("requestedAmount").Int()})
	}
	return nil
}
