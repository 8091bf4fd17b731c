package draft

import (
	"cmp"
	"context"
	"encoding/json"
	"math/big"

	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
	"github.com/tutti/tutti/service/internal/ethrpc/upstream"
)

const (
	// transferGas is what the simplest transaction takes.
	transferGas = 21_000
	// maxTransactionGas is the cap of EIP-7825, which a margin must not cross.
	maxTransactionGas = 1 << 24
	feeMarketType     = 2
)

// HasGasAndFees holds if [Transaction.Fill] has nothing to do.
func (t Transaction) HasGasAndFees() bool { return t.Gas != nil && t.hasFees() }

func (t Transaction) hasFees() bool { return t.GasPrice != nil || t.MaxFee != nil && t.Tip != nil }

// Fill adds the gas and the fees that are missing. The signers' max_fee bounds what a lie about them can cost.
func (t Transaction) Fill(ctx context.Context, node *upstream.Client) (Transaction, error) {
	if t.HasGasAndFees() {
		return t, nil
	}
	market, err := node.Market(ctx)
	if err != nil {
		return t, err
	}
	if t.Gas == nil {
		estimate, err := node.EstimateGas(ctx, t.estimation())
		if err != nil {
			return t, err
		}
		if t.Gas, err = gasFor(estimate, market.GasLimit); err != nil {
			return t, err
		}
	}
	if market.BaseFee == nil && !t.hasFees() && t.needsFeeMarket() {
		return t, jsonrpc.Errorf(jsonrpc.CodeServer, "the upstream node's blocks have no base fee, which this type of transaction needs; give a gasPrice and no type")
	}
	return t.priced(market), nil
}

// Sample has a stand-in for whatever is missing, so that the rest can be checked before anyone is asked.
func (t Transaction) Sample() Transaction {
	zero := new(big.Int)
	t.Nonce, t.Gas = cmp.Or(t.Nonce, jsonrpc.Number(0)), cmp.Or(t.Gas, jsonrpc.Number(transferGas))
	t.Authorizations = t.withStandIns()
	return t.priced(upstream.Market{GasPrice: zero, BaseFee: zero, Tip: zero})
}

func (t Transaction) needsFeeMarket() bool {
	return t.MaxFee != nil || t.Tip != nil || t.Authorizations != nil || t.Type.Int().Cmp(big.NewInt(feeMarketType)) >= 0
}

// priced allows for a base fee that doubles, as geth and ethers do.
func (t Transaction) priced(market upstream.Market) Transaction {
	switch {
	case t.hasFees():
	case !t.needsFeeMarket() && (market.BaseFee == nil || t.Type != nil):
		t.GasPrice = (*jsonrpc.Quantity)(market.GasPrice)
	case t.MaxFee == nil:
		t.Tip = cmp.Or(t.Tip, (*jsonrpc.Quantity)(market.Tip))
		most := new(big.Int).Lsh(market.BaseFee, 1)
		t.MaxFee = (*jsonrpc.Quantity)(most.Add(most, t.Tip.Int()))
	case market.Tip.Cmp(t.MaxFee.Int()) > 0:
		t.Tip = t.MaxFee
	default:
		t.Tip = (*jsonrpc.Quantity)(market.Tip)
	}
	return t
}

// gasFor adds a fifth where code runs, since the state may change before the transaction is mined.
func gasFor(estimate, blockLimit *big.Int) (*jsonrpc.Quantity, error) {
	if estimate.BitLen() > 62 || estimate.Uint64() < transferGas || blockLimit.Sign() > 0 && estimate.Cmp(blockLimit) > 0 {
		return nil, jsonrpc.Errorf(jsonrpc.CodeServer, "the upstream node estimates %s gas, which no transaction in its blocks can take", estimate)
	}
	gas := estimate.Uint64()
	roomy := jsonrpc.Number(gas + gas/5)
	if gas == transferGas || gas+gas/5 > maxTransactionGas || blockLimit.Sign() > 0 && roomy.Int().Cmp(blockLimit) > 0 {
		return jsonrpc.Number(gas), nil
	}
	return roomy, nil
}

// estimation has the parameters of eth_estimateGas. With fees, a node would cap the gas by the balance.
func (t Transaction) estimation() []json.RawMessage {
	t.Type, t.Nonce, t.GasPrice, t.MaxFee, t.Tip = nil, nil, nil, nil, nil
	if params := t.Rehearsal(nil); params != nil {
		return params
	}
	return []json.RawMessage{t.JSON()}
}
