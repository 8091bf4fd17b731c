// Package statement is what a signer or an approver signs for every signer to
// verify, so that whoever passes it on can change nothing.
package statement

import (
	"bytes"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
)

const maxSize = 8 << 10

// An identity signs only letters, so a statement is a letter of a channel whose secret is public.
var channel = ceremony.NewChannel([]byte("tutti/service/statement"))

// A Body names its kind, so that no statement can pass for one of another.
type Body interface{ Kind() string }

// Sign gives the same bytes for the same body.
func Sign(identity *ceremony.Identity, body Body) []byte {
	return channel.Seal(identity, body.Kind(), nil, wire.Marshal(body))
}

// Open verifies a statement, and says whose it is.
func Open[B Body](signed []byte) (by ceremony.ID, body B, ok bool) {
	if len(signed) > maxSize {
		return by, body, false
	}
	letter, err := channel.Open(bytes.Clone(signed))
	ok = err == nil && letter.Kind == body.Kind() && wire.Unmarshal(letter.Body, &body) == nil
	return letter.From, body, ok
}
