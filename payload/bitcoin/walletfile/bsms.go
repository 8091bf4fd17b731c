package walletfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

const (
	bsmsVersion    = "BSMS 1.0"
	noRestrictions = "No path restrictions"
	usualPaths     = "/0/*,/1/*"
)

var (
	bsmsToken   = regexp.MustCompile(`^[0-9a-fA-F]+$`)
	restriction = lazily(`^(/\d{1,10}){0,32}(/\*)?$`)
	keyAndPath  = regexp.MustCompile(`([xt]pub[0-9A-Za-z]+)([^,)]*)`)
)

// readBSMS reads BIP-129's descriptor record.
func readBSMS(lines []line) ([]entry, error) {
	switch {
	case lines[0].text != bsmsVersion:
		return nil, errors.New("the BSMS record is not of version 1.0")
	case len(lines) > 2 && bsmsToken.MatchString(lines[1].text):
		return nil, errors.New("this is a BSMS key record, which has only one signer's key; get the wallet's record from its coordinator")
	case len(lines) != 4:
		return nil, fmt.Errorf("the BSMS record has %d lines, and needs four: its version, the descriptor, the paths and the first address", len(lines))
	}
	template, address := lines[1].text, lines[3].text
	written, err := descriptor.Parse(template)
	if err != nil {
		return nil, fmt.Errorf("the BSMS record: %w", err)
	}
	paths, err := joinRestrictions(lines[2].text)
	if err != nil {
		return nil, err
	}
	readings := []string{strings.ReplaceAll(withoutChecksum(template), "/**", paths)}
	if !strings.Contains(template, "/**") {
		// Sparrow writes its keys with no path and Nunchuk with /*, where both mean two branches.
		firstPath, _, _ := strings.Cut(lines[2].text, ",")
		readings = []string{replacePaths(written, paths, trim(firstPath)), replacePaths(written, paths, "", "/*")}
	}
	for _, text := range readings {
		if d, err := descriptor.Parse(text); err == nil && startsAt(d, address) {
			return []entry{{text: text}}, nil
		}
	}
	return nil, errors.New("the BSMS record's first address is not that of its descriptor, so one of them has been changed; get the record again")
}

// joinRestrictions writes /0/*,/1/* as /<0;1>/*.
func joinRestrictions(list string) (string, error) {
	if list == noRestrictions {
		list = usualPaths
	}
	var steps [][]string
	for path := range strings.SplitSeq(list, ",") {
		if path = trim(path); path == "" || !restriction().MatchString(path) {
			return "", fmt.Errorf("the BSMS record's third line must be %q, or unhardened paths such as %s", noRestrictions, usualPaths)
		}
		steps = append(steps, strings.Split(path, "/"))
	}
	errNotBranches := errors.New("the BSMS record's paths must be at most 16, and differ in one step only, to be the branches of one wallet")
	joined, differences := slices.Clone(steps[0]), 0
	for i := range joined {
		var choices []string
		for _, path := range steps {
			if len(path) != len(joined) || len(steps) > 16 {
				return "", errNotBranches
			}
			choices = append(choices, path[i])
		}
		if len(slices.Compact(slices.Clone(choices))) > 1 {
			joined[i] = "<" + strings.Join(choices, ";") + ">"
			differences++
		}
	}
	if differences > 1 {
		return "", errNotBranches
	}
	return strings.Join(joined, "/"), nil
}

// replacePaths gives every extended key a new path, if each has one of the old ones. It drops the checksum.
func replacePaths(d *descriptor.Descriptor, path string, old ...string) string {
	text := withoutChecksum(d.String())
	for _, key := range keyAndPath.FindAllStringSubmatch(text, -1) {
		if !slices.Contains(old, key[2]) || strings.Contains(text, ")/") { // the second is a path after musig()
			return text
		}
	}
	return keyAndPath.ReplaceAllString(text, "${1}"+path)
}

func startsAt(d *descriptor.Descriptor, address string) bool {
	first, err := d.Derive(0, 0)
	return err == nil && slices.ContainsFunc([]descriptor.Network{descriptor.Mainnet, descriptor.Testnet, descriptor.Regtest}, func(network descriptor.Network) bool {
		own, err := first.Address(network)
		return err == nil && strings.EqualFold(own, address)
	})
}
