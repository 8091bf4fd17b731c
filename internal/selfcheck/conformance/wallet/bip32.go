package wallet

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/selfcheck/conformance"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/scheme/musig2"
	"github.com/tutti/tutti/share/derive"
	"github.com/tutti/tutti/share/foreign"
)

type chainKey struct {
	Path, XPub, XPrv string
	// from is the key expression that leads here from the last hardened step.
	from string
}

type invalidKey struct{ Key, Reason string }

// runBIP32 reads every key and takes every unhardened step. A shared key has no
// hardened steps and no seed, so nothing here computes those.
func runBIP32(data []byte) ([]conformance.Case, error) {
	var file struct {
		Valid   []struct{ Chains []chainKey }
		Invalid []invalidKey
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	var keys []chainKey
	for _, seed := range file.Valid {
		for i, key := range seed.Chains {
			key.from = key.XPub
			if step := key.Path[strings.LastIndex(key.Path, "/")+1:]; i > 0 && strings.Trim(step, "0123456789") == "" {
				key.from = keys[len(keys)-1].from + "/" + step
			}
			keys = append(keys, key)
		}
	}
	return append(group("valid", keys, 17, judgeChainKey), group("invalid", file.Invalid, 16, judgeInvalidKey)...), nil
}

func judgeChainKey(v chainKey) conformance.Case {
	whole, _, err := foreign.ParseKey(curve.Secp256k1, []byte(v.XPrv), nil)
	if err != nil {
		return conformance.Case{Comment: v.Path, Expected: "a readable xprv", Got: err.Error()}
	}
	// The child checks the chain code.
	child, _, err := derive.Child(curve.Secp256k1, whole.Public().Key(), whole.Public().ChainCode(), derive.Path{0})
	return agrees(v.Path, fmt.Sprintf("%s %x %x", v.XPub, whole.Public().Key(), child), func() (string, error) {
		var keys []descriptor.Key
		for _, expression := range []string{v.XPub, v.from, v.from + "/0"} {
			out, err := outputOf("wpkh("+expression+")", 0, 0)
			if err != nil {
				return "", err
			}
			keys = append(keys, out.Key)
		}
		return fmt.Sprintf("%s %x %x", keys[0].XPub, keys[1].PublicKey, keys[2].PublicKey), err
	})
}

func judgeInvalidKey(v invalidKey) conformance.Case {
	if strings.HasPrefix(v.Key, "xprv") {
		_, _, err := foreign.ParseKey(curve.Secp256k1, []byte(v.Key), nil)
		return rejects(v.Reason, []cause{
			{"mismatch", "not marked as private"}, {"prefix", "not marked as private"}, {"zero depth", "depth 0"},
			{"key 0 not in", "identity"}, {"key n not in", "order"}, {"checksum", "checksum"},
		}, err)
	}
	_, err := descriptor.Parse("wpkh(" + v.Key + ")")
	return rejects(v.Reason, []cause{
		{"pubkey", "no point on the curve"}, {"zero depth", "depth 0"}, {"unknown extended key version", "neither an xpub"},
	}, err)
}

type bip86Address struct {
	Path, Address string
	InternalKey   hexBytes `json:"internal_key"`
	ScriptPubKey  hexBytes
}

func runBIP86(data []byte) ([]conformance.Case, error) {
	var file struct {
		Account   struct{ Path, XPub string }
		Addresses []bip86Address
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	return group("addresses", file.Addresses, 3, func(v bip86Address) conformance.Case {
		return agrees(v.Path, fmt.Sprintf("%x %x %s", v.InternalKey, v.ScriptPubKey, v.Address), func() (string, error) {
			var branch int
			var index uint32
			if _, err := fmt.Sscanf(strings.TrimPrefix(v.Path, file.Account.Path), "/%d/%d", &branch, &index); err != nil {
				return "", fmt.Errorf("the path: %w", err)
			}
			out, err := outputOf("tr("+file.Account.XPub+"/<0;1>/*)", branch, index)
			if err != nil {
				return "", err
			}
			address, err := out.Address(descriptor.Mainnet)
			return fmt.Sprintf("%x %x %s", out.Key.PublicKey[1:], out.Script, address), err
		})
	}), nil
}

type bip328Key struct {
	Aggregate hexBytes `json:"aggregate_pubkey"`
	Keys      []hexBytes
	XPub      string
}

func runBIP328(data []byte) ([]conformance.Case, error) {
	var vectors []bip328Key
	if err := json.Unmarshal(data, &vectors); err != nil {
		return nil, err
	}
	return group("", vectors, 3, func(v bip328Key) conformance.Case {
		return agrees("", fmt.Sprintf("%x %s", v.Aggregate, v.XPub), func() (string, error) {
			keys := make([]musig2.PublicKey, len(v.Keys))
			for i, key := range v.Keys {
				copy(keys[i][:], key)
			}
			aggregate, err := musig2.AggregateKeys(keys)
			if err != nil {
				return "", err
			}
			plain := aggregate.Plain()
			xpub, err := descriptor.KeyExpression(&payload.Key{Algorithm: payload.BIP340, PublicKey: plain[:], ChainCode: derive.MuSig2ChainCode()}, descriptor.Mainnet)
			return fmt.Sprintf("%x %s", plain, xpub), err
		})
	}), nil
}
