package bitcoin

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/btcsuite/btcd/address/v2"
	"github.com/btcsuite/btcd/txscript/v2"

	"github.com/tutti/tutti/internal/btc"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

// NormalizeAddress returns an address of that network in the form that every summary uses.
func NormalizeAddress(text string, network descriptor.Network) (string, error) {
	script, err := scriptOf(text, network)
	if err != nil {
		return "", err
	}
	if normal := addressOf(script, network); normal != "" {
		return normal, nil
	}
	return "", fmt.Errorf("%.100q is no address on %s", text, network)
}

// addressOf returns the address that stands for exactly this script, or "".
func addressOf(script []byte, network descriptor.Network) string {
	text, err := (&descriptor.Output{Script: script}).Address(network)
	if err != nil {
		return ""
	}
	if back, err := scriptOf(text, network); err != nil || !bytes.Equal(back, script) {
		return ""
	}
	return text
}

func scriptOf(text string, network descriptor.Network) ([]byte, error) {
	params, err := btc.Params(network)
	if err != nil {
		return nil, err
	}
	decoded, err := address.DecodeAddress(text, params)
	if err != nil {
		return nil, fmt.Errorf("%.100q is no address on %s: %w", text, network, err)
	}
	// The decoder also takes other networks' addresses, and bare keys.
	if !decoded.IsForNet(params) || !strings.EqualFold(decoded.EncodeAddress(), text) {
		return nil, fmt.Errorf("%.100q is no address on %s", text, network)
	}
	return txscript.PayToAddrScript(decoded)
}
