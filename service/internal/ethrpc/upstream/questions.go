package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
)

// maxCount is more transactions than any account has sent.
const maxCount = 1 << 32

var (
	alreadyKnown = regexp.MustCompile(`(?i)already ?(known|imported)|\bknown transaction`)
	// notNow has geth's words for what it may take later as it is.
	notNow = regexp.MustCompile(`txpool is full|delegated accounts|authority already reserved|request timed out`)
)

func (c *Client) quantity(ctx context.Context, method string, params ...any) (*big.Int, error) {
	var q jsonrpc.Quantity
	err := c.call(ctx, &q, method, params...)
	return q.Int(), err
}

// Count is the account's next nonce at a block, such as "latest" or "pending".
func (c *Client) Count(ctx context.Context, account, block string) (uint64, error) {
	count, err := c.quantity(ctx, "eth_getTransactionCount", account, block)
	if err == nil && count.Cmp(big.NewInt(maxCount)) >= 0 {
		return 0, unusable("gives the account a nonce of %s, which cannot be true", count)
	}
	return count.Uint64(), err
}

// Balance is in wei.
func (c *Client) Balance(ctx context.Context, account string) (*big.Int, error) {
	return c.quantity(ctx, "eth_getBalance", account, "latest")
}

// EstimateGas takes the parameters of eth_estimateGas.
func (c *Client) EstimateGas(ctx context.Context, params []json.RawMessage) (*big.Int, error) {
	return c.quantity(ctx, "eth_estimateGas", asValues(params)...)
}

// A Market has the prices of gas. BaseFee and Tip are nil on a chain without EIP-1559.
type Market struct{ GasLimit, GasPrice, BaseFee, Tip *big.Int }

// Market is shared by those who ask at the same time, who must not change it.
func (c *Client) Market(ctx context.Context) (Market, error) {
	shared, err := c.share(ctx, "market", func(ctx context.Context) (any, error) { return c.market(ctx) })
	market, _ := shared.(Market)
	return market, err
}

func (c *Client) market(ctx context.Context) (m Market, err error) {
	var block *struct{ GasLimit, BaseFeePerGas *jsonrpc.Quantity }
	if err := c.call(ctx, &block, "eth_getBlockByNumber", "latest", false); err != nil {
		return m, err
	}
	if block == nil {
		return m, unusable("has no latest block")
	}
	m.GasLimit = block.GasLimit.Int()
	if m.GasPrice, err = c.quantity(ctx, "eth_gasPrice"); err != nil || block.BaseFeePerGas == nil {
		return m, err
	}
	m.BaseFee = block.BaseFeePerGas.Int()
	if m.Tip, err = c.quantity(ctx, "eth_maxPriorityFeePerGas"); IsRefusal(err) {
		if m.Tip, err = new(big.Int).Sub(m.GasPrice, m.BaseFee), nil; m.Tip.Sign() < 0 {
			m.Tip = new(big.Int)
		}
	}
	return m, err
}

// Broadcast returns nil if the node says that it has the transaction. Whatever it returns, the
// transaction may be mined. The hash that the node gives is not used.
func (c *Client) Broadcast(ctx context.Context, raw []byte) error {
	var hash *string
	switch err := c.call(ctx, &hash, "eth_sendRawTransaction", fmt.Sprintf("0x%x", raw)); {
	case IsRefusal(err) && alreadyKnown.MatchString(err.Error()):
		return nil
	case IsRefusal(err) && notNow.MatchString(err.Error()):
		return errors.Unwrap(err) // no refusal, so that the payment keeps its nonce
	case err == nil && hash == nil:
		return unusable("gave a malformed answer to eth_sendRawTransaction")
	default:
		return err
	}
}

// Knows says whether the node has a transaction, mined or not.
func (c *Client) Knows(ctx context.Context, hash [32]byte) (bool, error) {
	var tx *struct{ Hash json.RawMessage }
	text := fmt.Sprintf("0x%x", hash)
	err := c.call(ctx, &tx, "eth_getTransactionByHash", text)
	return err == nil && tx != nil && strings.EqualFold(string(tx.Hash), `"`+text+`"`), err
}
