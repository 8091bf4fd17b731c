// Package visit is the header Authorization by which an approver signs an HTTP request.
package visit

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"strings"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/refusal"
	"github.com/tutti/tutti/service/internal/statement"
)

const prefix = "Tutti-Approver "

var encoding = base64.RawURLEncoding.Strict()

// Authorization returns a header with a new nonce.
func Authorization(identity *ceremony.Identity, call api.Call, expires time.Time) string {
	v := statement.Visit{Method: call.Method, Target: call.Target, Body: sha256.Sum256(call.Body), Expires: expires.Unix()}
	rand.Read(v.Nonce[:])
	return prefix + encoding.EncodeToString(statement.Sign(identity, v))
}

// Open checks all but who the signer is, the nonce and the body.
func Open(authorization, method, target string, now time.Time) (by ceremony.ID, v statement.Visit, err error) {
	text, isOurs := strings.CutPrefix(authorization, prefix)
	signed, err := encoding.DecodeString(text)
	if !isOurs || err != nil {
		return by, v, refusal.New(api.CodeUnauthenticated, "the header Authorization must be an approver's, as tutti approve --url makes it")
	}
	by, v, ok := statement.Open[statement.Visit](signed)
	switch {
	case !ok || v.Method != method || v.Target != target:
		err = refusal.New(api.CodeUnauthenticated, "the header Authorization is not signed for this call")
	case v.Expires <= now.Unix() || v.Expires > now.Add(api.MaxReadLifetime).Unix():
		err = refusal.New(api.CodeExpired, "an approver's call must expire within the next %v; compare the clocks", api.MaxReadLifetime)
	}
	return by, v, err
}
