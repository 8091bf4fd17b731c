package upstream

import (
	"context"
	"encoding/json"
	"slices"
)

// forwarded has nothing that uses the node's own accounts, or that changes the node.
var forwarded = []string{
	"eth_blockNumber", "eth_syncing", "net_listening", "web3_clientVersion",
	"eth_gasPrice", "eth_maxPriorityFeePerGas", "eth_feeHistory", "eth_blobBaseFee",
	"eth_getBalance", "eth_getCode", "eth_getStorageAt", "eth_getProof", "eth_getTransactionCount",
	"eth_call", "eth_estimateGas", "eth_createAccessList", "eth_simulateV1",
	"eth_getBlockByHash", "eth_getBlockByNumber", "eth_getBlockReceipts",
	"eth_getBlockTransactionCountByHash", "eth_getBlockTransactionCountByNumber",
	"eth_getTransactionByHash", "eth_getRawTransactionByHash", "eth_getTransactionReceipt",
	"eth_getTransactionByBlockHashAndIndex", "eth_getTransactionByBlockNumberAndIndex", "eth_getTransactionBySenderAndNonce",
	"eth_getLogs", "eth_newFilter", "eth_newBlockFilter", "eth_newPendingTransactionFilter",
	"eth_getFilterChanges", "eth_getFilterLogs", "eth_uninstallFilter",
}

// IsForwarded holds for the fixed list of reads.
func IsForwarded(method string) bool { return slices.Contains(forwarded, method) }

// Forward gives the node's word on a method for which [IsForwarded] holds.
func (c *Client) Forward(ctx context.Context, method string, params []json.RawMessage) (json.RawMessage, error) {
	if err := c.CheckChain(ctx); err != nil {
		return nil, err
	}
	select {
	case c.forwards <- struct{}{}:
		defer func() { <-c.forwards }()
	case <-ctx.Done():
		return nil, unreachable(ctx.Err())
	}
	return c.post(ctx, forwardTimeout, method, asValues(params))
}

func asValues(params []json.RawMessage) (values []any) {
	for _, param := range params {
		values = append(values, param)
	}
	return values
}
