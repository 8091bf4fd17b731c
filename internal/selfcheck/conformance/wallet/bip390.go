package wallet

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/tutti/tutti/internal/selfcheck/conformance"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/scheme/musig2"
)

type bip390Descriptor struct {
	Descriptor, Reason string
	Scripts            []string
}

func runBIP390(data []byte) ([]conformance.Case, error) {
	var file struct{ Valid, Invalid []bip390Descriptor }
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	valid := group("valid", file.Valid, 6, func(v bip390Descriptor) conformance.Case {
		return agrees("", strings.Join(v.Scripts, " "), func() (string, error) {
			scripts := make([]string, len(v.Scripts))
			for i := range scripts {
				out, err := outputOf(withPublicKeys(v.Descriptor), 0, uint32(i))
				if err != nil {
					return "", err
				}
				scripts[i] = fmt.Sprintf("%x", out.Script)
			}
			return strings.Join(scripts, " "), nil
		})
	})
	return append(valid, group("invalid", file.Invalid, 14, func(v bip390Descriptor) conformance.Case {
		_, err := descriptor.Parse(v.Descriptor)
		return rejects(v.Reason, []cause{
			{"not allowed in wpkh()", "only in tr()"}, {"wsh()", "only in tr()"}, {"not allowed in", "is not supported"},
			{"to be xpubs", "must be an xpub"}, {"hardened", "musig() cannot have a hardened step"}, {"participants", "cannot have /* or <;>"},
		}, err)
	})...), nil
}

var compressedWIF = regexp.MustCompile(`\b[KL][1-9A-HJ-NP-Za-km-z]{51}\b`)

// withPublicKeys stands in for a wallet that takes private keys, which descriptors here refuse.
func withPublicKeys(text string) string {
	const base58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
	return compressedWIF.ReplaceAllStringFunc(text, func(wif string) string {
		var raw [1 + 32 + 1 + 4]byte // version, key, flag, checksum
		for _, digit := range wif {
			sum := strings.IndexRune(base58, digit)
			for i := range raw {
				place := &raw[len(raw)-1-i]
				sum += 58 * int(*place)
				*place, sum = byte(sum), sum>>8
			}
		}
		secret, err := musig2.NewSecretKey(raw[1:33])
		if err != nil {
			return wif
		}
		return fmt.Sprintf("%x", secret.PublicKey())
	})
}
