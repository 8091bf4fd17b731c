package contracts

import (
	"errors"
	"math/big"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/internal/eth/abi"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum/internal/report"
)

func erc20() *standard {
	return &standard{name: "an ERC-20 token", calls: []form{
		{text: "transfer(address to, uint256 amount)", read: func(u *use, args abi.Value) error {
			u.transfer(u.ownTokens(u.sender, args, "to", "amount"))
			return nil
		}},
		{text: "transferFrom(address from, address to, uint256 amount)", read: func(u *use, args abi.Value) error {
			u.transfer(u.ownTokens(addressAt(args, "from"), args, "to", "amount"))
			u.noteOfNFTs(args)
			return nil
		}},
		{text: "approve(address spender, uint256 amount)", read: func(u *use, args abi.Value) error {
			u.approve(u.ownTokens(u.sender, args, "spender", "amount"), "")
			u.noteOfNFTs(args)
			return nil
		}},
		{text: "increaseAllowance(address spender, uint256 amount)", read: func(u *use, args abi.Value) error {
			m := u.ownTokens(u.sender, args, "spender", "amount")
			if m.amount.Sign() == 0 {
				u.line("approves", "no more than before")
			} else {
				u.approve(m, ", beside what it may take already")
			}
			return nil
		}},
	}}
}

func addressAt(args abi.Value, name string) *eth.Address { return new(args.Field(name).Address()) }

// ownTokens are those of the contract that is used. It takes the names of two arguments.
func (u *use) ownTokens(owner *eth.Address, args abi.Value, to, amount string) movement {
	return movement{owner: owner, token: u.contract, to: args.Field(to).Address(), amount: args.Field(amount).Int()}
}

func (u *use) noteOfNFTs(args abi.Value) {
	if _, isListed := u.report.Token(u.contract); !isListed {
		u.line("or", "if that contract is ERC-721, which takes the same call, this hands over its NFT with the id %s", args.Field("amount"))
	}
}

func permits() *standard {
	const signature = "uint8 v, bytes32 r, bytes32 s)"
	return &standard{
		name: "a token with permits (ERC-2612)",
		calls: []form{
			{text: "permit(address owner, address spender, uint256 value, uint256 deadline, " + signature, read: readPermit},
			{text: "permit(address holder, address spender, uint256 nonce, uint256 expiry, bool allowed, " + signature, read: readDaiPermit},
		},
		types: []form{
			{text: "Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)", read: readPermit},
			{text: "Permit(address holder,address spender,uint256 nonce,uint256 expiry,bool allowed)", read: readDaiPermit},
		},
	}
}

func readPermit(u *use, args abi.Value) error {
	u.permit(u.ownTokens(addressAt(args, "owner"), args, "spender", "value"), "")
	u.deadline(args.Field("deadline").Int())
	return nil
}

// readDaiPermit is for the older form, which gives all or nothing, and whose expiry of 0 is none.
func readDaiPermit(u *use, args abi.Value) error {
	m := movement{owner: addressAt(args, "holder"), token: u.contract, to: args.Field("spender").Address(), amount: new(big.Int)}
	if args.Field("allowed").Bool() {
		m.amount = unlimited
	}
	u.permit(m, "")
	if expiry := args.Field("expiry").Int(); expiry.Sign() != 0 {
		u.deadline(expiry)
	}
	return nil
}

func (u *use) permit(m movement, terms string) {
	if u.typed != nil && m.amount.Sign() != 0 {
		u.warn("this is a PERMIT: with the signature alone, %s can take %s", u.name(m.to), u.name(m.token))
	}
	u.approve(m, terms)
}

// deadline is that of the signature or the call. An allowance outlasts it.
func (u *use) deadline(seconds *big.Int) {
	u.line("deadline", "it can be used until %s", report.Time(seconds))
}

func authorizations() *standard {
	const (
		arguments = "(address from, address to, uint256 value, uint256 validAfter, uint256 validBefore, bytes32 nonce, "
		members   = "(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)"
	)
	s := &standard{name: "a token with signed transfers (ERC-3009)", types: []form{
		{text: "TransferWithAuthorization" + members, read: readAuthorization},
		{text: "ReceiveWithAuthorization" + members, read: readAuthorization},
		{text: "CancelAuthorization(address authorizer,bytes32 nonce)", read: readCancellation},
	}}
	for _, signature := range []string{"uint8 v, bytes32 r, bytes32 s)", "bytes signature)"} {
		s.calls = append(s.calls,
			form{text: "transferWithAuthorization" + arguments + signature, read: readAuthorization},
			form{text: "receiveWithAuthorization" + arguments + signature, read: readAuthorization},
			form{text: "cancelAuthorization(address authorizer, bytes32 nonce, " + signature, read: readCancellation})
	}
	return s
}

func readAuthorization(u *use, args abi.Value) error {
	u.transfer(u.ownTokens(addressAt(args, "from"), args, "to", "value"))
	u.line("valid", "after %s and before %s", report.Time(args.Field("validAfter").Int()), report.Time(args.Field("validBefore").Int()))
	return nil
}

func readCancellation(u *use, args abi.Value) error {
	u.line("cancels", "the signed transfer of %s with the nonce %s", u.name(args.Field("authorizer").Address()), args.Field("nonce"))
	return nil
}

func wrappedEther() *standard {
	return &standard{name: "wrapped ether", calls: []form{
		{text: "deposit()", isPayable: true, read: func(u *use, _ abi.Value) error {
			if u.value.Sign() == 0 {
				return errors.New("it pays nothing, and some vaults then take the whole balance of a token")
			}
			u.payContract()
			u.note("only a real wrapped-ether contract gives as many tokens back, so check its address")
			return nil
		}},
		{text: "withdraw(uint256 amount)", read: func(u *use, args abi.Value) error {
			m := movement{owner: u.sender, token: u.contract, to: u.contract, amount: args.Field("amount").Int()}
			u.count(payload.Transfer, m)
			u.line("returns", "%s to that contract, for as much of the chain's coin", u.tokens(m.amount, m.token))
			u.note("only a real wrapped-ether contract gives the coin back; vaults have a function of the same name")
			return nil
		}},
	}}
}
