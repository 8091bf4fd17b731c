package contracts

import (
	"errors"
	"strings"

	"github.com/tutti/tutti/internal/eth/abi"
	"github.com/tutti/tutti/payload"
)

// uniswapV2 has the swaps of that router, which many other exchanges have copied.
func uniswapV2() *standard {
	const feeOnTransfer = "SupportingFeeOnTransferTokens"
	s := &standard{name: "a router like Uniswap V2's"}
	for _, swap := range []struct {
		name, amounts       string
		paysCoin, takesCoin bool
	}{
		{"swapExactTokensForTokens", "uint256 amountIn, uint256 amountOutMin", false, false},
		{"swapExactTokensForETH", "uint256 amountIn, uint256 amountOutMin", false, true},
		{"swapExactETHForTokens", "uint256 amountOutMin", true, false},
		{"swapTokensForExactTokens", "uint256 amountOut, uint256 amountInMax", false, false},
		{"swapTokensForExactETH", "uint256 amountOut, uint256 amountInMax", false, true},
		{"swapETHForExactTokens", "uint256 amountOut", true, false},
	} {
		arguments := "(" + swap.amounts + ", address[] path, address to, uint256 deadline)"
		read := func(u *use, args abi.Value) error { return u.swap(args, swap.paysCoin, swap.takesCoin) }
		s.calls = append(s.calls, form{text: swap.name + arguments, read: read, isPayable: swap.paysCoin})
		if strings.HasPrefix(swap.name, "swapExact") {
			s.calls = append(s.calls, form{text: swap.name + feeOnTransfer + arguments, read: read, isPayable: swap.paysCoin})
		}
	}
	return s
}

// swap counts the most that it can take as a transfer to whoever gets the proceeds.
func (u *use) swap(args abi.Value, paysCoin, takesCoin bool) error {
	path, to := args.Field("path").Items, args.Field("to").Address()
	if len(path) < 2 {
		return errors.New("its path has fewer than two tokens")
	}
	if to == u.contract {
		return errors.New("its proceeds stay in the router, where anyone can take them")
	}
	in, out, inBound, outBound := args.Field("amountIn"), args.Field("amountOutMin"), "", "at least "
	if exact := args.Field("amountOut"); exact.Type != nil {
		in, out, inBound, outBound = args.Field("amountInMax"), exact, "up to ", ""
	}
	if paysCoin {
		u.countValue(to)
		u.line("swaps", "%s%s, paid to that router", inBound, u.report.Coins(u.value))
	} else {
		u.count(payload.Transfer, movement{owner: u.sender, token: path[0].Address(), to: to, amount: in.Int()})
		u.line("swaps", "%s%s", inBound, u.tokens(in.Int(), path[0].Address()))
	}
	if takesCoin {
		u.line("for", "%s%s", outBound, u.report.Coins(out.Int()))
	} else {
		u.line("for", "%s%s", outBound, u.tokens(out.Int(), path[len(path)-1].Address()))
	}
	for _, hop := range path[1 : len(path)-1] {
		u.line("through", "%s", u.name(hop.Address()))
	}
	u.line("paid to", "%s", u.name(to))
	u.deadline(args.Field("deadline").Int())
	u.note("only a real router does this, so check its address")
	if u.sender != nil && to != *u.sender {
		u.warn("the proceeds of the swap go to %s, and not to %s", u.name(to), u.senderName())
	}
	if out.Int().Sign() == 0 {
		u.warn("the swap asks for nothing in return, so whoever trades just before it can take nearly all")
	}
	u.warnOfLoss(to, nil)
	return nil
}
