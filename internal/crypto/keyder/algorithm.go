package keyder

import (
	stdasn1 "encoding/asn1"
	"errors"
	"fmt"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"

	"github.com/tutti/tutti/curve"
)

const ecPublicKey = "1.2.840.10045.2.1"

var (
	edwardsCurves = map[string]curve.Name{"1.3.101.112": curve.Ed25519, "1.3.101.113": curve.Ed448}
	namedCurves   = map[string]curve.Name{"1.3.132.0.10": curve.Secp256k1, "1.2.840.10045.3.1.7": curve.P256}
	otherTypes    = map[string]string{"1.2.840.113549.1.1.1": "RSA", "1.3.101.110": "X25519", "1.3.132.0.34": "P-384", "1.3.132.0.35": "P-521"}
)

// Unsupported refuses a key of a type that may be unnamed.
func Unsupported(keyType string) error {
	if keyType == "" {
		keyType = "another algorithm or curve"
	}
	return fmt.Errorf("this key is for %s, and Tutti reads keys for secp256k1, P-256, Ed25519 and Ed448", keyType)
}

// ReadAlgorithm reads an AlgorithmIdentifier, whose id it returns with dots.
func ReadAlgorithm(s *cryptobyte.String) (id string, parameters cryptobyte.String, ok bool) {
	var oid stdasn1.ObjectIdentifier
	ok = s.ReadASN1(&parameters, asn1.SEQUENCE) && parameters.ReadASN1ObjectIdentifier(&oid)
	return oid.String(), parameters, ok
}

// ReadCurve reads the AlgorithmIdentifier of a key.
func ReadCurve(s *cryptobyte.String) (curve.Name, error) {
	switch id, parameters, ok := ReadAlgorithm(s); {
	case !ok:
		return "", ErrDamaged
	case id == ecPublicKey:
		return NamedCurve(parameters)
	case edwardsCurves[id] == "":
		return "", Unsupported(otherTypes[id])
	default:
		return edwardsCurves[id], nil
	}
}

// NamedCurve reads SEC 1's ECParameters.
func NamedCurve(parameters cryptobyte.String) (curve.Name, error) {
	var oid stdasn1.ObjectIdentifier
	switch {
	case parameters.PeekASN1Tag(asn1.SEQUENCE):
		return "", errors.New("the key spells out its curve instead of naming it: convert it with `openssl ec -param_enc named_curve`")
	case !parameters.ReadASN1ObjectIdentifier(&oid):
		return "", ErrDamaged
	case namedCurves[oid.String()] == "":
		return "", Unsupported(otherTypes[oid.String()])
	}
	return namedCurves[oid.String()], nil
}
