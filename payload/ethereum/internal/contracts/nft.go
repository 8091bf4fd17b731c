package contracts

import (
	"errors"
	"math/big"

	"github.com/tutti/tutti/internal/eth/abi"
	"github.com/tutti/tutti/payload"
)

// nfts leaves out ERC-721's transferFrom and approve, which are byte for byte those of ERC-20.
func nfts() *standard {
	return &standard{name: "NFTs (ERC-721 or ERC-1155)", calls: []form{
		{text: "safeTransferFrom(address from, address to, uint256 tokenId)", read: readNFTTransfer},
		{text: "safeTransferFrom(address from, address to, uint256 tokenId, bytes data)", read: readNFTTransfer},
		{text: "safeTransferFrom(address from, address to, uint256 id, uint256 amount, bytes data)", read: func(u *use, args abi.Value) error {
			return u.transferEditions(args, []abi.Value{args.Field("id")}, []abi.Value{args.Field("amount")})
		}},
		{text: "safeBatchTransferFrom(address from, address to, uint256[] ids, uint256[] amounts, bytes data)", read: func(u *use, args abi.Value) error {
			return u.transferEditions(args, args.Field("ids").Items, args.Field("amounts").Items)
		}},
		{text: "setApprovalForAll(address operator, bool approved)", read: readOperator},
	}}
}

func readNFTTransfer(u *use, args abi.Value) error {
	u.line("sends", "the NFT with the id %s", args.Field("tokenId"))
	u.transferNFTs(args, big.NewInt(1))
	return nil
}

func (u *use) transferEditions(args abi.Value, ids, amounts []abi.Value) error {
	if len(ids) != len(amounts) {
		return errors.New("its ids and its amounts differ in number")
	}
	total := new(big.Int)
	for i, id := range ids {
		u.line("sends", "%s of the token with the id %s", amounts[i], id)
		total.Add(total, amounts[i].Int())
	}
	u.transferNFTs(args, total)
	return nil
}

func (u *use) transferNFTs(args abi.Value, count *big.Int) {
	m := movement{owner: addressAt(args, "from"), token: u.contract, to: args.Field("to").Address(), amount: count, isNFT: true}
	u.count(payload.Transfer, m)
	u.line("to", "%s%s", u.name(m.to), u.from(m.owner))
	if data := args.Field("data").Bytes; len(data) > 0 {
		u.line("data", "%d bytes for the recipient, which may tell a contract what to do with the tokens", len(data))
	}
	u.warnOfLoss(m.to, &m.token)
}

func readOperator(u *use, args abi.Value) error {
	m := movement{owner: u.sender, token: u.contract, to: args.Field("operator").Address(), amount: new(big.Int), isNFT: true}
	if args.Field("approved").Bool() {
		m.amount = unlimited
		u.line("approves", "%s to take ALL tokens of the collection", u.name(m.to))
		u.warn("the approval is UNLIMITED: %s can take every token of the collection %s, also those that arrive later", u.name(m.to), u.name(m.token))
	} else {
		u.line("revokes", "the right of %s to take all tokens of the collection", u.name(m.to))
	}
	u.count(payload.Approval, m)
	return nil
}
