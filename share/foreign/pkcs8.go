package foreign

import (
	"bytes"
	"errors"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/crypto/keyder"
)

// parseDER goes by the structure, since DER has no label and PEM's can be wrong.
func parseDER(der []byte, passphrase func() ([]byte, error)) (parsedKey, error) {
	fields, ok := keyder.Sequence(der)
	if !ok || !fields.PeekASN1Tag(asn1.SEQUENCE) {
		return parsePlainDER(der)
	}
	id, parameters, ok := keyder.ReadAlgorithm(&fields)
	var sealed []byte
	if !ok || !fields.ReadASN1Bytes(&sealed, asn1.OCTET_STRING) {
		if _, _, err := keyder.PublicKey(der); errors.Is(err, keyder.ErrDamaged) {
			return parsedKey{}, err
		}
		return parsedKey{}, errPublicKey
	}
	if id != pbes2 {
		return parsedKey{}, errCipher
	}
	return parsePBES2(parameters, sealed, passphrase)
}

// parseDecrypted blames the passphrase for nonsense, as no MAC can tell.
func parseDecrypted(der []byte) (parsedKey, error) {
	key, err := parsePlainDER(der)
	if errors.Is(err, keyder.ErrDamaged) {
		err = ErrPassphrase
	}
	return key, err
}

func parsePlainDER(der []byte) (parsedKey, error) {
	fields, ok := keyder.Sequence(der)
	var version int
	switch {
	case !ok || !fields.ReadASN1Integer(&version):
		return parsedKey{}, keyder.ErrDamaged
	case version == 3:
		return parsedKey{}, errors.New("this is a PKCS #12 bundle: take its key out with `openssl pkcs12 -nocerts`")
	case fields.PeekASN1Tag(asn1.INTEGER):
		return parsedKey{}, keyder.Unsupported("RSA or DSA")
	case fields.PeekASN1Tag(asn1.OCTET_STRING):
		return parseSEC1("", der)
	case version != 0 && version != 1:
		return parsedKey{}, keyder.ErrDamaged
	}
	return parsePKCS8(fields)
}

// parsePKCS8 reads what follows the version in RFC 5958's OneAsymmetricKey.
func parsePKCS8(fields cryptobyte.String) (key parsedKey, err error) {
	on, err := keyder.ReadCurve(&fields)
	if err != nil {
		return key, err
	}
	var private, seed, bits cryptobyte.String
	var hasPublic bool
	if !fields.ReadASN1(&private, asn1.OCTET_STRING) || !fields.SkipOptionalASN1(keyder.Explicit(0)) ||
		!fields.ReadOptionalASN1(&bits, &hasPublic, asn1.Tag(1).ContextSpecific()) || !fields.Empty() {
		return key, keyder.ErrDamaged
	}
	switch {
	case seedExpanders[on] == nil:
		key, err = parseSEC1(on, private)
	case private.ReadASN1(&seed, asn1.OCTET_STRING) && private.Empty() && len(seed) == secretSize(on):
		key = fromSeed(on, seed)
	default:
		err = keyder.ErrDamaged
	}
	if err != nil || !hasPublic {
		return key, err
	}
	inner := key.public
	if !bits.Skip(1) { // the count of unused bits
		return key, keyder.ErrDamaged
	}
	if key.public, err = keyder.Compress(on, bits); err == nil && inner != nil && !bytes.Equal(inner, key.public) {
		err = keyder.ErrDamaged
	}
	return key, err
}

// parseSEC1 reads RFC 5915's ECPrivateKey. Inside PKCS #8 its curve is already known.
func parseSEC1(on curve.Name, der []byte) (key parsedKey, err error) {
	fields, ok := keyder.Sequence(der)
	var version int
	var secret, parameters, public cryptobyte.String
	var hasCurve, hasPublic bool
	var point []byte
	if !ok || !fields.ReadASN1Integer(&version) || version != 1 || !fields.ReadASN1(&secret, asn1.OCTET_STRING) ||
		!fields.ReadOptionalASN1(&parameters, &hasCurve, keyder.Explicit(0)) ||
		!fields.ReadOptionalASN1(&public, &hasPublic, keyder.Explicit(1)) || !fields.Empty() ||
		hasPublic && !public.ReadASN1BitStringAsBytes(&point) {
		return key, keyder.ErrDamaged
	}
	key = parsedKey{curve: on, origin: Origin{Form: SEC1}}
	if hasCurve {
		if key.curve, err = keyder.NamedCurve(parameters); err != nil {
			return key, err
		}
	}
	// Some writers drop leading zeros, and some add one as for a signed number.
	if len(secret) == 33 && secret[0] == 0 {
		secret = secret[1:]
	}
	if key.curve == "" || on != "" && on != key.curve || len(secret) > 32 {
		return key, keyder.ErrDamaged
	}
	key.scalar = make([]byte, 32)
	copy(key.scalar[32-len(secret):], secret)
	if hasPublic {
		key.public, err = keyder.Compress(key.curve, point)
	}
	return key, err
}
