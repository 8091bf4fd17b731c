package ethereum

import (
	"cmp"
	"fmt"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum/internal/report"
)

// A personalMessage is signed under version 0x45 of EIP-191.
type personalMessage []byte

// personalMessageFromJSON reads {"message": TEXT} or {"message": {"raw": HEX}}.
func personalMessageFromJSON(object *node) (personalMessage, error) {
	if err := object.checkObject("message", "from"); err != nil {
		return nil, err
	}
	message := object.field("message")
	if text, ok := message.token.(string); ok {
		return personalMessage(text), nil
	}
	if !message.has("raw") {
		return nil, message.mustBe(`text or {"raw": "0x…"}; typed data also needs types, primaryType and domain`)
	}
	raw, err := message.field("raw").bytes()
	return raw, cmp.Or(message.checkObject("raw"), err)
}

func (m personalMessage) preimage() []byte {
	return append(fmt.Appendf(nil, "\x19Ethereum Signed Message:\n%d", len(m)), m...)
}

func (m personalMessage) describe(viewer report.Viewer) payload.Summary {
	s := report.New("an Ethereum personal message (EIP-191)", nil, viewer)
	s.Content = append([]byte{}, m...)
	if !describeSignIn(s, string(m)) {
		s.Add(payload.Effect{Action: payload.Message})
	}
	// Printable ones count too: a requester can search for a hash that reads as text.
	if len(m) == 32 || hexHash.Match(m) {
		s.Add(payload.Effect{Action: payload.Call})
		s.Warn("the message has 32 bytes or is one long number, so it may be the hash of an unknown order or of a Safe's transaction, by which a contract moves funds")
	}
	return s.Summary
}

func (personalMessage) finish(signature payload.Signature) payload.Output {
	return bareSignature(signature)
}
