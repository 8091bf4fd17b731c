package ethrpc

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/tutti/tutti/payload/ethereum"
	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
)

// signMessage always adds the prefix of EIP-191, so eth_sign signs no bare hash. It ignores a third parameter, which is geth's password.
func (e *Endpoint) signMessage(ctx context.Context, c call) (any, error) {
	messageAt, usage := 0, "give the message as hex with 0x, and then the address"
	if c.method == "eth_sign" {
		messageAt, usage = 1, "give the address, and then the message as hex with 0x"
	}
	if len(c.params) < 2 || len(c.params) > 3 {
		return nil, jsonrpc.Errorf(jsonrpc.CodeParams, "%s", usage)
	}
	message, isHex := bytesIn(c.params[messageAt])
	if !isHex {
		return nil, jsonrpc.Errorf(jsonrpc.CodeParams, "%s", usage)
	}
	account, err := e.accountIn(c.params[1-messageAt])
	if err != nil {
		return nil, err
	}
	return e.Signer.Sign(ctx, account, "", fmt.Appendf(nil, `{"message":{"raw":"0x%x"}}`, message))
}

func (e *Endpoint) signTypedData(ctx context.Context, c call) (any, error) {
	if len(c.params) != 2 || c.params[0][0] != '"' {
		return nil, jsonrpc.Errorf(jsonrpc.CodeParams, "give the address, and then the typed data of EIP-712")
	}
	account, err := e.accountIn(c.params[0])
	if err != nil {
		return nil, err
	}
	data := c.params[1]
	if text := ""; json.Unmarshal(data, &text) == nil {
		data = []byte(text) // as browser wallets take it
	}
	return e.Signer.Sign(ctx, account, ethereum.FormTypedData, data)
}
