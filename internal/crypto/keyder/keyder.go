// Package keyder reads the ASN.1 that private keys, public keys and certificates
// have in common. Package x509 knows neither secp256k1 nor Ed448, and computes
// with math/big.
package keyder

import (
	"bytes"
	"errors"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"

	"github.com/tutti/tutti/curve"
)

// ErrDamaged means that the bytes do not have the structure that was expected.
var ErrDamaged = errors.New("the key is damaged, or its DER is of a kind that Tutti does not read")

// Is tells DER, damaged or not, from text. Every key has an integer or an object
// identifier, whose tags are control characters.
func Is(saved []byte) bool {
	return len(saved) > 0 && saved[0] == byte(asn1.SEQUENCE) && bytes.ContainsAny(saved, "\x02\x06")
}

// Sequence returns the contents of a sequence that fills der.
func Sequence(der cryptobyte.String) (contents cryptobyte.String, ok bool) {
	ok = der.ReadASN1(&contents, asn1.SEQUENCE) && der.Empty()
	return contents, ok
}

// Explicit returns the tag [n] of a field that wraps another.
func Explicit(n uint8) asn1.Tag { return asn1.Tag(n).ContextSpecific().Constructed() }

// PublicKey reads a SubjectPublicKeyInfo, or the one in a certificate, of which
// it checks nothing else. A point of SEC 1 comes back compressed.
func PublicKey(der []byte) (curve.Name, []byte, error) {
	info, ok := Sequence(der)
	if !ok {
		return "", nil, ErrDamaged
	}
	if subject, isCertificate := subjectOf(info); isCertificate {
		info = subject
	}
	on, err := ReadCurve(&info)
	if err != nil {
		return "", nil, err
	}
	var point []byte
	if !info.ReadASN1BitStringAsBytes(&point) || !info.Empty() {
		return "", nil, ErrDamaged
	}
	point, err = Compress(on, point)
	return on, point, err
}

func subjectOf(certificate cryptobyte.String) (info cryptobyte.String, ok bool) {
	var signed cryptobyte.String
	ok = certificate.ReadASN1(&signed, asn1.SEQUENCE) && signed.SkipOptionalASN1(Explicit(0)) && signed.SkipASN1(asn1.INTEGER)
	for range 4 { // the signature's algorithm, the issuer, the validity and the subject
		ok = ok && signed.SkipASN1(asn1.SEQUENCE)
	}
	ok = ok && signed.ReadASN1(&info, asn1.SEQUENCE)
	return info, ok
}
