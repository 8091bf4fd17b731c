package bitcoin

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/btcsuite/btcd/address/v2"
	"github.com/btcsuite/btcd/address/v2/bech32"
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
	if isFutureWitness(script) {
		return futureAddress(script, network)
	}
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
	if script := futureScript(text); script != nil && strings.EqualFold(futureAddress(script, network), text) {
		return script, nil
	} else if script != nil {
		return nil, fmt.Errorf("%.100q is no address on %s", text, network)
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

// isFutureWitness reports a witness program that no soft fork has given a meaning. BIP-350 asks that it can be paid.
func isFutureWitness(script []byte) bool {
	return txscript.IsWitnessProgram(script) && script[0] != txscript.OP_0 &&
		!txscript.IsPayToTaproot(script) && !txscript.IsPayToAnchorScript(script)
}

func futureAddress(script []byte, network descriptor.Network) string {
	params, err := btc.Params(network)
	if err != nil {
		return ""
	}
	program, _ := bech32.ConvertBits(script[2:], 8, 5, true) // with padding it cannot fail
	text, _ := bech32.EncodeM(params.Bech32HRPSegwit, append([]byte{script[0] - txscript.OP_1 + 1}, program...))
	return text
}

// futureScript returns nil for any other text. It leaves the network and the kind of checksum to the caller.
func futureScript(text string) []byte {
	_, data, err := bech32.Decode(text)
	if err != nil || len(data) == 0 || data[0] < 1 || data[0] > 16 {
		return nil
	}
	program, err := bech32.ConvertBits(data[1:], 5, 8, false)
	script := append([]byte{txscript.OP_1 - 1 + data[0], byte(len(program))}, program...)
	if err != nil || !isFutureWitness(script) {
		return nil
	}
	return script
}
