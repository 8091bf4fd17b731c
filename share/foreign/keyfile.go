package foreign

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/share"
)

// The scalar comes last, so that a file which is cut short is never taken for a
// key without a chain code.
const keyFileLayout = `# A whole secret key: whoever reads this can sign alone.
# It is a scalar, not a seed. Software that expects a seed gets another key from it.
tutti-key: 1
curve: %s
public-key: %x
chain-code: %x
check: %x
scalar: %x
`

var keyFileFields = []string{"tutti-key", "curve", "public-key", "chain-code", "check", "scalar"}

// Format writes a whole key as text that [ParseKey] reads back with its curve
// and chain code: an xprv on secp256k1, and elsewhere a file of Tutti's own,
// which contains the scalar. It refuses a share that is less than a whole
// key, and a derived key, whose secret would give away its parent's.
func Format(whole *share.Share) ([]byte, error) {
	if whole == nil || whole.Public() == nil || whole.Public().Threshold() != 1 {
		return nil, share.ErrNotWhole
	}
	public, scalar := whole.Public(), whole.Secret()
	if scalar == nil {
		return nil, share.ErrShifted
	}
	defer clear(scalar)
	c, key, chainCode := public.Curve(), public.Key(), public.ChainCode()
	if c == curve.Secp256k1 {
		return formatXPrv(scalar, chainCode), nil
	}
	return fmt.Appendf(nil, keyFileLayout, c, key, chainCode, keyFileCheck(c, key, chainCode[:]), scalar), nil
}

// keyFileCheck catches a mistyped chain code, as the public key does a mistyped scalar.
func keyFileCheck(c curve.Name, publicKey, chainCode []byte) []byte {
	sum := transcript.Sum("tutti/key-file/1", []byte(c), publicKey, chainCode)
	return sum[:4]
}

func parseKeyFile(c curve.Name, text []byte) (parsedKey, error) {
	fields, err := splitKeyFile(text)
	if err != nil {
		return parsedKey{}, err
	}
	if name, ok := fields["curve"]; ok {
		if !slices.Contains(curve.Names(), curve.Name(name)) {
			return parsedKey{}, fmt.Errorf("the key file's curve is none of %v", curve.Names())
		}
		if err := expectCurve(c, curve.Name(name)); err != nil {
			return parsedKey{}, err
		}
		c = curve.Name(name)
	}
	if c == "" {
		return parsedKey{}, ErrCurveNeeded
	}
	decode := func(field string, size int) (value []byte) {
		if text, ok := fields[field]; ok && err == nil {
			if value, err = decodeHex(text); err == nil && size > 0 && len(value) != size {
				err = fmt.Errorf("it has %d hex digits instead of %d", 2*len(value), 2*size)
			}
			if err != nil {
				err = fmt.Errorf("the key file's %s: %w", field, err)
			}
		}
		return value
	}
	key := parsedKey{curve: c, public: decode("public-key", 0)}
	chainCode, check := decode("chain-code", 32), decode("check", 0)
	if err == nil && check != nil && !bytes.Equal(check, keyFileCheck(c, key.public, chainCode)) {
		err = errors.New("the key file is damaged: its check does not match its curve, public key and chain code")
	}
	if key.scalar = decode("scalar", secretSize(c)); err != nil {
		clear(key.scalar)
		return parsedKey{}, err
	}
	if chainCode != nil {
		key.chainCode = (*[32]byte)(chainCode)
	}
	return key, nil
}

// splitKeyFile needs every field of a file that [Format] wrote, and only the
// scalar of one that a person did.
func splitKeyFile(text []byte) (map[string][]byte, error) {
	fields, number := map[string][]byte{}, 0
	for line := range bytes.Lines(text) {
		number++
		if line = bytes.TrimSpace(line); len(line) == 0 || line[0] == '#' {
			continue
		}
		before, value, _ := bytes.Cut(line, []byte(":"))
		known := slices.IndexFunc(keyFileFields, func(field string) bool { return bytes.EqualFold(bytes.TrimSpace(before), []byte(field)) })
		if known < 0 {
			return nil, fmt.Errorf("line %d of the key file starts with none of %q and a colon", number, keyFileFields)
		}
		field := keyFileFields[known]
		if _, repeated := fields[field]; repeated {
			return nil, fmt.Errorf("line %d of the key file repeats its %s", number, field)
		}
		fields[field] = bytes.TrimSpace(value)
		if field == "tutti-key" && string(fields[field]) != "1" {
			return nil, errors.New("the key file is of a version that this Tutti does not know")
		}
	}
	_, exported := fields["tutti-key"]
	for _, field := range keyFileFields {
		if _, ok := fields[field]; !ok && (exported || field == "scalar") {
			return nil, fmt.Errorf("the key file has no %s", field)
		}
	}
	return fields, nil
}
