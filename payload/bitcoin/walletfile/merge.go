package walletfile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

// An entry is one descriptor of a file, still unread.
type entry struct {
	text, place string
	// isChange is nil where the file does not say.
	isChange *bool
}

type parsed struct {
	*descriptor.Descriptor
	isChange *bool
	// written and sorted are its text between the slashes, before and after [inOneOrder].
	written, sorted []string
}

var (
	// otherType is never a typing error, so such a descriptor can be passed over.
	otherType  = regexp.MustCompile(`^(sh\()?(pk|pkh|combo|multi|sortedmulti|addr|raw)\(|^sh\(wpkh\(`)
	sortedKeys = regexp.MustCompile(`sortedmulti(_a)?\([^()]*`)
	wifKey     = lazily(`\b[5KL9c][1-9A-HJ-NP-Za-km-z]{50,51}\b`)
)

func walletsOf(entries []entry) (wallets []*descriptor.Descriptor, err error) {
	all, err := parseEntries(entries)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	add := func(d *descriptor.Descriptor) {
		if text := inOneOrder(d.String()); !seen[text] {
			wallets, seen[text] = append(wallets, d), true
			for _, branch := range branchesOf(d) {
				seen[inOneOrder(branch)] = true
			}
		}
	}
	for _, p := range all {
		if p.Branches() > 1 {
			add(p.Descriptor)
		}
	}
	for _, receiving := range all {
		if !seen[inOneOrder(receiving.String())] {
			if d := withChange(receiving, all); d != nil {
				add(d)
			}
		}
	}
	for _, p := range all {
		add(p.Descriptor)
	}
	return wallets, nil
}

func parseEntries(entries []entry) (all []parsed, err error) {
	size := 0
	for _, e := range entries {
		if size += len(e.text); size > maxDescriptorBytes || len(entries) > maxDescriptors {
			return nil, errTooMuch
		}
		if wifKey().MatchString(e.text) {
			return nil, errPrivate
		}
	}
	var passedOver error
	for _, e := range entries {
		d, err := descriptor.Parse(e.text)
		if err != nil && len(entries) > 1 {
			err = fmt.Errorf("%s of the wallet file: %w", e.place, err)
		}
		switch {
		case err == nil:
			text := withoutChecksum(d.String())
			all = append(all, parsed{d, e.isChange, strings.Split(text, "/"), strings.Split(inOneOrder(text), "/")})
		case otherType.MatchString(e.text):
			passedOver = cmp.Or(passedOver, err)
		default:
			return nil, err
		}
	}
	if len(all) == 0 {
		return nil, passedOver
	}
	return all, nil
}

func withoutChecksum(text string) string {
	body, _, _ := strings.Cut(text, "#")
	return body
}

// inOneOrder sorts the keys of sortedmulti(), which Sparrow writes in another order for each branch.
func inOneOrder(text string) string {
	return sortedKeys.ReplaceAllStringFunc(withoutChecksum(text), func(call string) string {
		parts := strings.Split(call, ",")
		slices.Sort(parts[1:])
		return strings.Join(parts, ",")
	})
}

func branchesOf(d *descriptor.Descriptor) []string {
	network := descriptor.Mainnet
	if d.HasTestKeys() {
		network = descriptor.Testnet
	}
	branches, _ := d.Split(network) // it fails only for an unknown network
	return branches
}

// withChange returns nil unless another descriptor is this one's change.
func withChange(receiving parsed, all []parsed) *descriptor.Descriptor {
	for _, change := range all {
		hasRoles := receiving.isChange != nil && change.isChange != nil && *receiving.isChange != *change.isChange
		if receiving.Branches() > 1 || hasRoles && *receiving.isChange {
			continue
		}
		text, isPair := joinBranches(receiving.written, change.written, hasRoles)
		if !isPair {
			text, isPair = joinBranches(receiving.sorted, change.sorted, hasRoles)
		}
		if isPair {
			d, _ := descriptor.Parse(text) // it fails if they differ in an origin
			return d
		}
	}
	return nil
}

// joinBranches writes <a;b> where two descriptors differ in one step of a key. Unless the file names
// their roles, the steps must be 0 and 1, or 2 and 3 and so on, as in Liana's wallets.
func joinBranches(receiving, change []string, hasRoles bool) (text string, isPair bool) {
	if len(receiving) != len(change) {
		return "", false
	}
	parts, keyDiffers := slices.Clone(receiving), false
	for i, other := range change {
		if parts[i] == other {
			keyDiffers = keyDiffers && !strings.ContainsAny(other, ",)")
			continue
		}
		a, errA := strconv.ParseUint(parts[i], 10, 31)
		b, errB := strconv.ParseUint(other, 10, 31)
		if errA != nil || errB != nil || keyDiffers || !hasRoles && (a%2 != 0 || b != a+1) {
			return "", false
		}
		parts[i], isPair, keyDiffers = fmt.Sprintf("<%d;%d>", a, b), true, true
	}
	return strings.Join(parts, "/"), isPair
}
