package solana

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"

	"filippo.io/edwards25519"
	"github.com/btcsuite/btcd/address/v2/base58"

	"github.com/tutti/tutti/payload/solana/internal/programs"
	"github.com/tutti/tutti/payload/solana/internal/wire"
)

var base58Address = regexp.MustCompile(`^[1-9A-HJ-NP-Za-km-z]{32,44}$`)

// NormalizeAddress returns an address as every summary writes it. The form has no checksum, so a typo can pass.
func NormalizeAddress(text string) (string, error) {
	raw := parseAddress(text)
	if raw == nil {
		return "", fmt.Errorf("%.64q is no Solana address, which is %d bytes in base58", text, wire.AddressSize)
	}
	return base58.Encode(raw), nil
}

// parseAddress returns nil for anything else.
func parseAddress(text string) []byte {
	if !base58Address.MatchString(text) {
		return nil
	}
	if raw := base58.Decode(text); len(raw) == wire.AddressSize {
		return raw
	}
	return nil
}

// TokenAccounts returns a wallet's associated accounts for a mint: that of the token program, and
// that of Token-2022. It returns none unless both are addresses.
func TokenAccounts(wallet, mint string) (accounts []string) {
	owner, token := parseAddress(wallet), parseAddress(mint)
	if owner == nil || token == nil {
		return nil
	}
	for _, program := range []string{programs.Token, programs.Token2022} {
		accounts = append(accounts, derivedAddress(programs.Associated, slices.Concat(owner, base58.Decode(program), token)))
	}
	return accounts
}

// derivedAddress is the first hash of the seeds that is no point, so that only the program can sign for it.
func derivedAddress(program string, seeds []byte) string {
	suffix := append(base58.Decode(program), "ProgramDerivedAddress"...)
	for bump := byte(255); bump > 0; bump-- {
		hash := sha256.Sum256(slices.Concat(seeds, []byte{bump}, suffix))
		if _, err := new(edwards25519.Point).SetBytes(hash[:]); err != nil {
			return base58.Encode(hash[:])
		}
	}
	return ""
}
