package alone

import (
	"cmp"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/cmd/tutti/internal/batchfile"
	"github.com/tutti/tutti/cmd/tutti/internal/schemeflag"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/signature/ecdsa"
)

const (
	plainSize = len(ecdsa.Signature{})
	derTag    = 0x30
	// Ethereum's v is the recovery id, or that plus 27.
	ethereumOffset = 27
)

var errHighS = errors.New("ecdsa: signature's s is high, which --low-s refuses")

// ecdsaRules are the choices that verify offers for ECDSA.
type ecdsaRules struct {
	curve     curve.Name // empty for the default
	lowS      bool
	prehashed bool // each message is a digest
}

func (r ecdsaRules) verifier() verifier {
	r.curve = cmp.Or(r.curve, schemeflag.ECDSACurves()[0])
	v := verifier{
		curves: schemeflag.ECDSACurves(),
		lengths: map[batchfile.Column]length{
			batchfile.PublicKey: {
				sizes: "33 or 65",
				fits:  func(key []byte) bool { return len(key) == 33 || len(key) == 65 },
				advice: map[int]string{
					20: "this looks like an address; give the public key",
					32: "this looks like an x-only or Ed25519 key; check --scheme",
					64: "if this is x and y, as Ethereum writes a key, put 04 in front",
					88: "this looks like a DER key; give its last 65 bytes",
					91: "this looks like a DER key; give its last 65 bytes",
				},
			},
			batchfile.Signature: {sizes: "64, 65 or DER", fits: mayBeECDSA},
		},
		verify: func(publicKey, message, signature []byte) error {
			_, err := r.check(publicKey, message, signature)
			return err
		},
		nearMiss: r.nearMiss,
		hasHighS: r.hasHighS,
	}
	if r.prehashed {
		v.lengths[batchfile.Message] = exactly(sha256.Size, map[int]string{0: "a digest is a hash of 32 bytes, such as SHA-256"})
	}
	return v
}

// mayBeECDSA lets malformed DER through, to be an invalid signature and not bad usage.
func mayBeECDSA(signature []byte) bool {
	return slices.Contains([]int{plainSize, plainSize + 1, 70, 71, 72}, len(signature)) || len(signature) > 0 && signature[0] == derTag
}

// An ecdsaReading is one way to understand a signature's bytes.
type ecdsaReading struct {
	signature ecdsa.Signature
	v         []byte // the recovery byte, if there is one
}

// readECDSA may find two readings, because DER can have 64 or 65 bytes too.
func readECDSA(signature []byte) (readings []ecdsaReading, err error) {
	if len(signature) == plainSize || len(signature) == plainSize+1 {
		readings = append(readings, ecdsaReading{ecdsa.Signature(signature), signature[plainSize:]})
	}
	parsed, err := ecdsa.ParseDER(signature)
	if err == nil {
		readings = append(readings, ecdsaReading{signature: parsed})
	}
	if readings == nil {
		return nil, err
	}
	return readings, nil
}

// check returns the reading that is valid, or why none is.
func (r ecdsaRules) check(publicKey, message, signature []byte) (ecdsaReading, error) {
	readings, err := readECDSA(signature)
	for _, reading := range readings {
		if err = r.checkReading(publicKey, message, reading); err == nil {
			return reading, nil
		}
	}
	return ecdsaReading{}, err
}

func (r ecdsaRules) checkReading(publicKey, message []byte, reading ecdsaReading) error {
	digest := r.digest(message)
	if err := ecdsa.Verify(r.curve, publicKey, digest, reading.signature); err != nil {
		return err
	}
	if r.lowS && !ecdsa.IsLowS(r.curve, reading.signature) {
		return errHighS
	}
	if len(reading.v) == 0 {
		return nil
	}
	// With another v, whoever recovers the key from this signature gets another key.
	id, err := ecdsa.RecoveryID(r.curve, publicKey, digest, reading.signature)
	if v := reading.v[0]; err == nil && v != id && v != id+ethereumOffset {
		return fmt.Errorf("ecdsa: r and s are valid, but the recovery byte is %d and not %d or %d", v, id, id+ethereumOffset)
	}
	return err
}

func (r ecdsaRules) digest(message []byte) [32]byte {
	if r.prehashed {
		return [32]byte(message)
	}
	return sha256.Sum256(message)
}

// hasHighS is for a signature that is valid.
func (r ecdsaRules) hasHighS(publicKey, message, signature []byte) bool {
	readings, _ := readECDSA(signature)
	if len(readings) != 1 {
		valid, _ := r.check(publicKey, message, signature)
		readings = []ecdsaReading{valid}
	}
	return !ecdsa.IsLowS(r.curve, readings[0].signature)
}

// nearMiss names the common mistake without which an invalid signature would be valid.
func (r ecdsaRules) nearMiss(publicKey, message, signature []byte) string {
	isValid := func(rules ecdsaRules, signature []byte) bool {
		_, err := rules.check(publicKey, message, signature)
		return err == nil
	}
	for _, on := range schemeflag.ECDSACurves() {
		if on != r.curve && isValid(ecdsaRules{curve: on, prehashed: r.prehashed}, signature) {
			return "it is valid with --curve " + string(on)
		}
	}
	switch last := len(signature) - 1; {
	case len(message) == sha256.Size && !r.prehashed && isValid(ecdsaRules{curve: r.curve, prehashed: true}, signature):
		return "the message is the digest that was signed: see --digest-hex and --digests"
	case last == plainSize && isValid(r, signature[1:]):
		return "it is valid without its first byte, which may be the header of a Bitcoin signed message"
	case last > plainSize && isValid(r, signature[:last]):
		return "it is valid without its last byte, which may be a sighash type"
	case len(message) == 0:
		return "if a raw digest was signed, see --digest-hex and --digests"
	case !r.prehashed:
		return r.otherHash(publicKey, message, signature)
	}
	return ""
}

// otherHash finds what `openssl dgst -sha384` or -sha512 signed. ECDSA takes the start of a long hash.
func (r ecdsaRules) otherHash(publicKey, message, signature []byte) string {
	r.prehashed = true
	sum384, sum512 := sha512.Sum384(message), sha512.Sum512(message)
	for name, digest := range map[string][]byte{"SHA-384": sum384[:sha256.Size], "SHA-512": sum512[:sha256.Size]} {
		if _, err := r.check(publicKey, digest, signature); err == nil {
			return fmt.Sprintf("it is valid for the message's %s, with --digest-hex %x", name, digest)
		}
	}
	return ""
}
