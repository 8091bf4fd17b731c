package verifyfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/crypto/keyder"
)

// maxKeys bounds how often a message is hashed.
const maxKeys = 100

// joseCurves are those of RFC 7518, 8037 and 8812. go-jose reads neither secp256k1 nor Ed448.
var joseCurves = map[string]struct {
	curve      curve.Name
	keyType    string
	size       int
	algorithms []string
}{
	"P-256":     {curve.P256, "EC", 32, []string{"ES256"}},
	"secp256k1": {curve.Secp256k1, "EC", 32, []string{"ES256K"}},
	"Ed25519":   {curve.Ed25519, "OKP", 32, []string{"EdDSA", "Ed25519"}},
	"Ed448":     {curve.Ed448, "OKP", 57, []string{"EdDSA", "Ed448"}},
}

// JOSE's names are case-sensitive, so encoding/json would read "X" where other tools read "x".
type jwk struct {
	Kty    string   `json:"kty"`
	Crv    string   `json:"crv"`
	X      string   `json:"x"`
	Y      string   `json:"y"`
	Kid    string   `json:"kid"`
	Use    string   `json:"use"`
	Alg    string   `json:"alg"`
	KeyOps []string `json:"key_ops"`
}

func parseJWKs(written string) (keys []Key, err error) {
	var file struct {
		Kty  string           `json:"kty"`
		Keys []jsontext.Value `json:"keys"`
	}
	switch err := json.Unmarshal([]byte(written), &file); {
	case err != nil:
		return nil, errors.New("this JSON is damaged, or is no JWK")
	case file.Kty != "":
		file.Keys = []jsontext.Value{jsontext.Value(written)}
	case len(file.Keys) == 0:
		return nil, errors.New("this JSON is neither a JWK nor a set with any key")
	case len(file.Keys) > maxKeys:
		return nil, fmt.Errorf("the set has %d keys, and the limit is %d", len(file.Keys), maxKeys)
	}
	for _, member := range file.Keys {
		key, unusable := parseJWK(member)
		key.Unusable = unusable
		keys = append(keys, key)
	}
	if !slices.ContainsFunc(keys, func(key Key) bool { return key.Unusable == nil }) {
		return nil, keys[0].Unusable
	}
	return keys, nil
}

func parseJWK(member jsontext.Value) (key Key, err error) {
	var j jwk
	if json.Unmarshal(member, &j) != nil {
		return key, errors.New("the JWK is damaged: a field has the wrong type")
	}
	on, known := joseCurves[j.Crv]
	x, y := fromBase64(j.X), fromBase64(j.Y)
	switch {
	case !known || j.Kty != on.keyType:
		return key, keyder.Unsupported(fmt.Sprintf("%.32q", cmp.Or(j.Crv, j.Kty)))
	case j.Use != "" && j.Use != "sig" || j.Alg != "" && !slices.Contains(on.algorithms, j.Alg),
		j.KeyOps != nil && !slices.Contains(j.KeyOps, "verify"):
		return key, fmt.Errorf("the JWK's use, key_ops or alg says that it is not for %s signatures", on.algorithms[0])
	case len(x) != on.size || on.keyType == "EC" && len(y) != on.size:
		return key, fmt.Errorf("the JWK is damaged: a coordinate is not %d bytes in base64url", on.size)
	case on.keyType == "EC":
		x, err = keyder.Compress(on.curve, slices.Concat([]byte{4}, x, y))
	}
	return Key{Curve: on.curve, Bytes: x, ID: j.Kid, algorithm: j.Alg}, err
}
